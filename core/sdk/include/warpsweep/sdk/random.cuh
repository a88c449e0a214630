// Random numbers that are a function of their position, so that any thread can make any of them.
#pragma once

#include <cuda_runtime.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "numbers.cuh"

namespace ws {

// Number `index` of the SplitMix64 sequence that starts at `seed`.
__host__ __device__ constexpr uint64_t random_bits(uint64_t seed, uint64_t index) {
  uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

namespace detail {

template <class T>
constexpr bool is_whole = std::numeric_limits<T>::is_integer && !std::is_class_v<T>;

// An end of the range of a narrow real. It takes any number, since fp8's own conversions are explicit.
struct NarrowBound {
  template <class Number>
  NarrowBound(Number number) : value(static_cast<float>(number)) {}
  bool operator<(const NarrowBound& other) const { return value < other.value; }
  float value;
};

// What `random` draws for a T: the T itself, or each component of a vector.
template <class T>
using Drawn = std::conditional_t<is_vector<T>, typename VectorOf<T>::Component, T>;
template <class T>
using Bound = std::conditional_t<is_narrow_real<Drawn<T>>, NarrowBound, Drawn<T>>;

template <class T>
T uniform(uint64_t bits, Bound<T> low, Bound<T> high) {
  if constexpr (is_vector<T>) {
    T vector{};
    for (size_t i = 0; i < VectorOf<T>::count; ++i) {
      const auto component = uniform<Drawn<T>>(random_bits(bits, i), low, high);
      std::memcpy(reinterpret_cast<char*>(&vector) + i * sizeof component, &component, sizeof component);
    }
    return vector;
  } else if constexpr (is_narrow_real<T>) {
    const T rounded(uniform<float>(bits, low.value, high.value));
    return static_cast<float>(rounded) < high.value ? rounded : T(low.value);
  } else if constexpr (std::is_floating_point_v<T>) {
    constexpr int digits = std::numeric_limits<T>::digits;
    return low + (high - low) * (T(int64_t(bits >> (64 - digits))) * (1 / T(int64_t{1} << digits)));
  } else {
    const uint64_t span = uint64_t(high) - uint64_t(low) + 1;
    return T(uint64_t(low) + ((span & (span - 1)) == 0 ? bits & (span - 1) : bits % span));
  }
}

// Where a random permutation of [0, count) sends `index`. Each step permutes the numbers below a power of two, and
// repeating them until the result is in range permutes the range.
inline uint64_t permuted(uint64_t seed, uint64_t index, uint64_t count) {
  const uint64_t mask = std::bit_ceil(count) - 1;
  const int half = std::countr_one(mask) / 2 + 1;
  do {
    for (int round = 0; round < 3; ++round) {
      index = (index * 0xbf58476d1ce4e5b9 + std::rotr(seed, 21 * round)) & mask;
      index ^= index >> half;
    }
  } while (index >= count);
  return index;
}

}  // namespace detail
}  // namespace ws
