// The last step of the sort of pairs. A network pays twice over for 8-byte elements, so a bucket is sorted by counting.
// A bucket is a thin slice of all the keys, so its own are usually spread evenly. Their span is cut into more cells
// than there are pairs, the pairs are grouped by cell, and each pair is then compared with the few in its cell.
//
// A bucket whose keys crowd into one cell is left to the network of buckets.cuh, and so is a bucket that does not fit.
#pragma once

#include <warpsweep/plugin.cuh>

#include "buckets.cuh"
#include "prefix.cuh"

namespace quicksort {

constexpr unsigned counted_row = 12;  // A thread's pairs, and its cells.
constexpr unsigned counted_row_bytes = counted_row * (sizeof(Pair) + sizeof(unsigned));
constexpr unsigned most_cell_pairs = 32;

// Cells of one width, over the keys from `low` on.
struct Cells {
  unsigned low;
  unsigned scale;  // Cells for each key, in units of 2^-32.

  [[nodiscard]] __device__ unsigned of(unsigned key) const {
    return unsigned((uint64_t{key - low} * scale + scale) >> 32);
  }
  [[nodiscard]] __device__ bool have_one_key_each() const { return scale == UINT32_MAX; }
};

// At most `count` cells. For a narrow span the conversion saturates, which gives each key a cell of its own.
__device__ inline Cells cells_over(unsigned low, unsigned high, unsigned count) {
  return {low, __float2uint_rz(float(count - 1) / (float(high - low) + 1) * 0x1p32F)};
}

// Raises `greatest`, in shared memory, to the block's greatest `value`. The result is ready after a barrier.
__device__ inline void raise_to(unsigned& greatest, unsigned value) {
  value = warp_max(value);
  if (threadIdx.x % 32 == 0) atomicMax(&greatest, value);
}

// Turns each cell's count into the place where the cell ends, and raises `fullest` to the greatest count.
__device__ inline void place_cells(unsigned* counts, unsigned& fullest) {
  ws::Packs<unsigned, counted_row / 4> own;
  own.load(counts, SIZE_MAX, size_t{threadIdx.x} * counted_row);
  unsigned total = 0, most = 0;
#pragma unroll
  for (unsigned& count : own.elements) {
    most = max(most, count);
    count = total += count;
  }
  raise_to(fullest, most);
  const unsigned earlier = block_prefix(total) - total;
#pragma unroll
  for (unsigned& end : own.elements) end += earlier;
  own.store(counts, SIZE_MAX, size_t{threadIdx.x} * counted_row);
}

// Where the key at `place` belongs among the keys of its cell.
__device__ inline unsigned place_in_order(const unsigned* keys, Range cell, unsigned place) {
  unsigned sorted = cell.begin;
#pragma unroll 1
  for (unsigned other = cell.begin; other < cell.end; ++other)
    sorted += (uint64_t{keys[other]} << 32 | other) < (uint64_t{keys[place]} << 32 | place) ? 1 : 0;
  return sorted;
}

// A block for each bucket of the last level. It empties the range of a bucket that it has sorted.
// The registers leave room for as many blocks as shared memory does.
static __global__ void __maxnreg__(40) count_buckets(Level<Pair> level) {
  __shared__ unsigned highest_key, lowest_key_inverted, fullest;
  const unsigned room = blockDim.x * counted_row;
  unsigned* bounds = ws::dynamic_shared<unsigned>();  // Each cell's count, then its end, and at last its start.
  const PairArrays grouped{bounds + room, bounds + room + room};
  if (threadIdx.x == 0) highest_key = lowest_key_inverted = fullest = 0;
  ws::Packs<unsigned, counted_row / 4>{}.store(bounds, SIZE_MAX, size_t{threadIdx.x} * counted_row);
  ws::wait_for_last_kernel();
  const Range bucket = level.buckets[blockIdx.x];
  if (bucket.size() > room) return;
  __syncthreads();

  const PairArrays pairs = level.out + bucket.begin;
  const unsigned warp_start = threadIdx.x / 32 * 32 * counted_row;
  const auto for_own_pairs = [&](auto visit) {
    if (warp_start < bucket.size()) for_own_keys<counted_row>(int(bucket.size() - warp_start), visit);
  };
  const PairArrays own = pairs + warp_start + threadIdx.x % 32;
  unsigned keys[counted_row];
  unsigned low = UINT32_MAX, high = 0;
  for_own_pairs([&](size_t k) { keys[k] = own.keys[32 * k]; });
  for_own_pairs([&](unsigned k) { low = min(low, keys[k]), high = max(high, keys[k]); });
  raise_to(highest_key, high);
  raise_to(lowest_key_inverted, ~low);
  __syncthreads();

  const Cells cells =
      cells_over(~lowest_key_inverted, highest_key, room - 1);  // The last of `bounds` ends the last cell.
  for_own_pairs([&](unsigned k) { atomicAdd(&bounds[cells.of(keys[k])], 1); });
  __syncthreads();
  place_cells(bounds, fullest);
  if (fullest > most_cell_pairs && !cells.have_one_key_each()) return;
  unsigned values[counted_row];  // Loaded only now, when there are registers for them.
  for_own_pairs([&](size_t k) { values[k] = own.values[32 * k]; });
  __syncthreads();

  for_own_pairs(
      [&](unsigned k) { grouped[atomicSub(&bounds[cells.of(keys[k])], 1) - 1] = pair_of(keys[k], values[k]); });
  __syncthreads();
  for (unsigned place = threadIdx.x; place < bucket.size(); place += blockDim.x) {
    const Pair pair = grouped[place];
    const unsigned* cell = &bounds[cells.of(key_of(pair))];
    pairs[cells.have_one_key_each() ? place : place_in_order(grouped.keys, {cell[0], cell[1]}, place)] = pair;
  }
  if (threadIdx.x == 0) level.buckets[blockIdx.x] = {};
}

// Sorts what count_buckets has left of the last level's `buckets`. That is usually little, so a block takes many.
static __global__ void __launch_bounds__(most_block_keys / short_row)
    sort_uncounted_buckets(Level<Pair> level, unsigned buckets) {
  ws::wait_for_last_kernel();
  for (unsigned index = blockIdx.x; index < buckets; index += gridDim.x) {
    const Range bucket = level.buckets[index];
    if (bucket.size() == 0 || level.holds_one_key(index)) continue;
    sort_any_bucket<Pair, short_row>(level, bucket);
    __syncthreads();
  }
}

}  // namespace quicksort
