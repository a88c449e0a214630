// Comparing and exchanging two keys, which is most of a sorting network's work. The integer units take a warp only
// every other cycle, and the multipliers would stand idle, so as much as can be is written as multiplying by one.
//
// Keys that compare equal must be the same, so a float may be neither NaN nor a zero of the other sign.
#pragma once

#include <cstring>
#include <limits>
#include <utility>
#include <warpsweep/plugin.cuh>

#include "pair.cuh"

namespace quicksort {

template <class T>
constexpr T highest = std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                                           : std::numeric_limits<T>::max();
template <>
inline constexpr Pair highest<Pair> = Pair(UINT64_MAX);

template <class To, class From>
__device__ __forceinline__ To bits_as(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// Blocks are flat, but the compiler does not know that, and so keeps the multiplication.
__device__ __forceinline__ unsigned one() { return blockDim.z; }

template <class T>
__device__ __forceinline__ T lesser(T a, T b) {
  if constexpr (sizeof(T) == 4) {
    return min(a, b);
  } else {
    return b < a ? b : a;
  }
}

// Keeps the lesser of two 4-byte keys, or the greater.
template <class T>
__device__ __forceinline__ void keep_one(T& own, T other, bool keeps_greater) {
  const bool takes_other = (other < own) != keeps_greater;
#ifdef __CUDA_ARCH__
  auto bits = bits_as<unsigned>(own);
  asm("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p mul.lo.u32 %0, %1, %3; }"
      : "+r"(bits)
      : "r"(bits_as<unsigned>(other)), "r"(unsigned(takes_other)), "r"(one()));
  own = bits_as<T>(bits);
#else
  if (takes_other) own = other;
#endif
}

// For 8-byte keys. The integer units choose the new `a`, and the multipliers move the old one.
template <class T>
__device__ __forceinline__ void swap_if(bool condition, T& a, T& b) {
#ifdef __CUDA_ARCH__
  auto first = bits_as<uint64_t>(a), second = bits_as<uint64_t>(b);
  asm("{ .reg .pred p; .reg .b32 a, b, c, d; setp.ne.u32 p, %2, 0; mov.b64 {a, b}, %0; mov.b64 {c, d}, %1;"
      "selp.b64 %0, %1, %0, p; @p mul.lo.u32 c, a, %3; @p mul.lo.u32 d, b, %3; mov.b64 %1, {c, d}; }"
      : "+l"(first), "+l"(second)
      : "r"(unsigned(condition)), "r"(one()));
  a = bits_as<T>(first), b = bits_as<T>(second);
#else
  if (condition) std::swap(a, b);
#endif
}

// `turn` counts a network's exchanges. For two in three, the greater key's bits are the sum of both less the lesser's,
// which keeps the two kinds of unit equally busy.
template <class T>
__device__ __forceinline__ void order(T& low, T& high, unsigned turn) {
  if constexpr (sizeof(T) == 4) {
    const T least = min(low, high);
    const unsigned both = bits_as<unsigned>(low) * one() + bits_as<unsigned>(high);
    high = turn % 3 < 2 ? bits_as<T>(bits_as<unsigned>(least) * (0 - one()) + both) : max(low, high);
    low = least;
  } else {
    swap_if(high < low, low, high);
  }
}

}  // namespace quicksort
