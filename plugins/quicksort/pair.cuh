// A u32 key with its u32 value. The sort's input and output keep them in two arrays. In between they travel as one
// 64-bit number, with the key on top.
#pragma once

#include <cstdint>
#include <type_traits>
#include <warpsweep/plugin.cuh>

namespace quicksort {

enum Pair : uint64_t {};

template <class T>
constexpr bool is_pair = std::is_same_v<T, Pair>;

__device__ inline Pair pair_of(unsigned key, unsigned value) { return Pair(uint64_t{key} << 32 | value); }

// The part of an element that decides its place.
template <class T>
using Key = std::conditional_t<is_pair<T>, unsigned, T>;

template <class T>
__device__ Key<T> key_of(T element) {
  if constexpr (is_pair<T>) {
    return unsigned(element >> 32);
  } else {
    return element;
  }
}

// It is indexed like a Pair*.
struct PairArrays {
  unsigned *keys, *values;

  struct Element {
    unsigned &key, &value;
    __device__ operator Pair() const { return pair_of(key, value); }
    __device__ Element& operator=(Pair pair) {
      key = key_of(pair);
      value = unsigned(pair);
      return *this;
    }
  };
  __device__ Element operator[](size_t i) const { return {keys[i], values[i]}; }
  __device__ PairArrays operator+(size_t i) const { return {keys + i, values + i}; }
};

template <class T>
using Input = std::conditional_t<is_pair<T>, PairArrays, const T*>;
template <class T>
using Output = std::conditional_t<is_pair<T>, PairArrays, T*>;

// Null for two arrays.
template <class T, class Arrays>
T* as_one_array([[maybe_unused]] Arrays arrays) {
  if constexpr (std::is_pointer_v<Arrays>) {
    return arrays;
  } else {
    return nullptr;
  }
}

// As Packs::load.
template <class T, unsigned Count>
__device__ __forceinline__ void load_packs(ws::Packs<T, Count>& packs, const T* from, size_t n, size_t first,
                                           size_t stride) {
  packs.load(from, n, first, stride);
}
template <unsigned Count>
__device__ __forceinline__ void load_packs(ws::Packs<Pair, Count>& packs, PairArrays from, size_t n, size_t first,
                                           size_t stride) {
  if (packs.index(packs.size - 1, first, stride) < n) {
#pragma unroll
    for (unsigned p = 0; p < Count; ++p) {
      const uint2 keys = *reinterpret_cast<const uint2*>(from.keys + first + p * stride);
      const uint2 values = *reinterpret_cast<const uint2*>(from.values + first + p * stride);
      packs[2 * p] = pair_of(keys.x, values.x);
      packs[2 * p + 1] = pair_of(keys.y, values.y);
    }
  } else {
#pragma unroll
    for (unsigned k = 0; k < packs.size; ++k)
      packs[k] = packs.index(k, first, stride) < n ? Pair(from[packs.index(k, first, stride)]) : Pair{};
  }
}

}  // namespace quicksort
