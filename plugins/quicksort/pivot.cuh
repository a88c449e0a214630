#pragma once

#include <warpsweep/plugin.cuh>

namespace quicksort {

struct alignas(8) Range {
  unsigned begin, end;
  [[nodiscard]] __host__ __device__ unsigned size() const { return end - begin; }
};

// A place in the range. It looks random, so that no pattern in the keys can keep giving bad pivots.
__device__ inline unsigned sample_place(Range range, unsigned number) {
  const uint64_t bits = ws::random_bits(uint64_t{range.begin} << 32 | range.end, number);
  return range.begin + __umulhi(unsigned(bits), range.size());
}

template <class T>
__device__ T median_of_three(const T* keys, Range range) {
  const T a = keys[sample_place(range, 0)];
  const T b = keys[sample_place(range, 1)];
  return max(min(a, b), min(max(a, b), keys[sample_place(range, 2)]));
}

}  // namespace quicksort
