// The sort's last step, in which one block sorts each bucket. Buckets differ in size by about a quarter, and room for
// the largest would keep few of them on a multiprocessor. So one launch takes the usual sizes, and another the rest.
#pragma once

#include <warpsweep/plugin.cuh>

#include "block_sort.cuh"
#include "level.cuh"

namespace quicksort {

// How many of the largest blocks the registers must leave room for.
template <class T, unsigned Row>
constexpr unsigned resident_sorts = Row < 32         ? 2
                                    : sizeof(T) == 4 ? 4
                                                     : 3;

// A block for each bucket of the last level. It leaves alone a bucket that its threads cannot hold.
// Warps with no keys end at once, which makes room for another block's.
template <class T, unsigned Row>
__global__ void __launch_bounds__(most_block_keys / Row, resident_sorts<T, Row>) sort_buckets(Level<T> level) {
  ws::wait_for_last_kernel();
  const Range bucket = level.buckets[blockIdx.x];
  const unsigned warp_start = threadIdx.x / 32 * 32 * Row;
  if (level.holds_one_key(blockIdx.x) || bucket.size() > blockDim.x * Row || warp_start >= bucket.size()) return;
  const Output<T> keys = level.out + bucket.begin + warp_start;
  sort_in_block<T, Row>(keys, keys, int(bucket.size() - warp_start),
                        unsigned(ws::blocks_for(bucket.size(), size_t{32} * Row)));
}

// Sorts a bucket of any size. Very rarely the block's threads cannot hold it. It is then cut into halves of what they
// can, which go through a bitonic network whose every exchange sorts two of the halves together.
template <class T, unsigned Row>
__device__ __forceinline__ void sort_any_bucket(const Level<T>& level, Range bucket) {
  constexpr unsigned warp_keys = 32 * Row;
  const unsigned warp_start = threadIdx.x / 32 * warp_keys;
  const unsigned half = blockDim.x / 64 * warp_keys;
  const bool fits = bucket.size() <= 2 * half;
  const unsigned halves = fits ? 2 : unsigned(ws::blocks_for(bucket.size(), half));
  for (unsigned run = 1; run < halves; run *= 2) {
    for (unsigned distance = run; distance > 0; distance /= 2) {
      for (unsigned low = 0; low < halves; ++low) {
        const unsigned high = low ^ (distance == run ? 2 * run - 1 : distance);
        if (high < low || high >= halves) continue;
        // The second half of the block takes `high`, which lies `high - 1` halves further on than its warps would.
        const unsigned count = fits ? bucket.size() : min(2 * half, bucket.size() - (high - 1) * half);
        const Output<T> keys = level.out + bucket.begin + (warp_start < half ? low : high - 1) * half + warp_start;
        sort_in_block<T, Row>(keys, keys, int(count - warp_start), (count + warp_keys - 1) / warp_keys);
        if (!fits) __syncthreads();
      }
    }
  }
}

// As sort_buckets, for the buckets of at least `least` keys.
template <class T, unsigned Row>
__global__ void __launch_bounds__(most_block_keys / Row, resident_sorts<T, Row>)
    sort_large_buckets(Level<T> level, unsigned least) {
  ws::wait_for_last_kernel();
  const Range bucket = level.buckets[blockIdx.x];
  if (bucket.size() < least || threadIdx.x / 32 * 32 * Row >= bucket.size() || level.holds_one_key(blockIdx.x)) return;
  sort_any_bucket<T, Row>(level, bucket);
}

template <class T>
__global__ void __launch_bounds__(most_block_keys / short_row) sort_few(Input<T> in, Output<T> out, unsigned n) {
  const unsigned warp_start = threadIdx.x / 32 * 32 * short_row;
  sort_in_block<T, short_row>(in + warp_start, out + warp_start, int(n - warp_start), blockDim.x / 32);
}

}  // namespace quicksort
