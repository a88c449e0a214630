#pragma once

#include <warpsweep/plugin.cuh>

namespace quicksort {

struct alignas(8) Range {
  unsigned begin, end;
  [[nodiscard]] __host__ __device__ unsigned size() const { return end - begin; }
};

// One of the range's keys. The place looks random, so that no pattern in the keys can keep giving bad pivots.
template <class T>
__device__ T sample(const T* keys, Range range, unsigned number) {
  const uint64_t bits = ws::random_bits(uint64_t{range.begin} << 32 | range.end, number);
  return keys[range.begin + __umulhi(unsigned(bits), range.size())];
}

template <class T>
__device__ T median_of_three(const T* keys, Range range) {
  const T a = sample(keys, range, 0);
  const T b = sample(keys, range, 1);
  return max(min(a, b), min(max(a, b), sample(keys, range, 2)));
}

}  // namespace quicksort
