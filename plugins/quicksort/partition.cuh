// The four launches of a level: choose the pivots, find each key's way among them, place the buckets, move the keys.
#pragma once

#include <warpsweep/plugin.cuh>

#include "block_sort.cuh"
#include "level.cuh"
#include "prefix.cuh"

namespace quicksort {

// Each launch of the sort but its first is early, so that the next one's start is hidden behind this one's work.
__device__ inline void follow_last_kernel() {
  ws::wait_for_last_kernel();
  ws::let_next_kernel_start();
}

// A block for each range, of at least a thread for each way. It sorts a sample, and takes evenly spaced keys of that.
template <class T>
__global__ void __launch_bounds__(most_block_keys / short_row) choose_pivots(Level<T> level) {
  follow_last_kernel();
  const Range range = level.range(blockIdx.x);
  const unsigned first = level.first_tile(blockIdx.x, range.begin);
  const unsigned tiles = level.first_tile(blockIdx.x + 1, range.end) - first;
  for (unsigned tile = threadIdx.x; tile < tiles; tile += blockDim.x) {
    const unsigned left = range.size() - min(range.size(), tile * level.tile_size);
    level.tiles[first + tile] = {blockIdx.x, min(left, level.tile_size)};
  }

  const Range stored{first * level.tile_size, first * level.tile_size + range.size()};
  Key<T> keys[short_row] = {};
  if (range.size() > 0) {
    level.with_source([&](auto source) {
#pragma unroll
      for (unsigned k = 0; k < short_row; ++k)
        keys[k] = key_of<T>(source[sample_place(stored, threadIdx.x * short_row + k)]);
    });
  }
  sort_rows(keys, ws::dynamic_shared<Key<T>>(), blockDim.x / 32);

  const unsigned spacing = blockDim.x >> level.depth;
  if (threadIdx.x % spacing != 0) return;
  const unsigned bucket = blockIdx.x * level.ways() + threadIdx.x / spacing;
  level.pivots[bucket] = keys[0];
  level.counts[bucket] = 0;
}

// A binary search for each key, all in step so that their loads overlap. Pivot w is at code(w), which puts the
// pivots of each step side by side, in different banks.
template <class T, unsigned Count>
__device__ __forceinline__ void search(const Key<T>* pivots, unsigned ways, const T* keys, unsigned (&codes)[Count]) {
  unsigned offsets[Count] = {};
#pragma unroll
  for (unsigned bit = 1; bit < most_ways; bit *= 2) {
    if (bit >= ways) break;
#pragma unroll
    for (unsigned k = 0; k < Count; ++k) {
      if (at_offset(pivots + bit, offsets[k]) < key_of(keys[k])) offsets[k] += bit * unsigned(sizeof(Key<T>));
    }
  }
#pragma unroll
  for (unsigned k = 0; k < Count; ++k) codes[k] = offsets[k] / unsigned(sizeof(Key<T>));
}

// A block for each tile. It notes each key's way, and claims room in each bucket for the keys that go there.
template <class T>
__global__ void __launch_bounds__(most_ways) find_ways(Level<T> level) {
  constexpr unsigned nowhere = most_ways;
  __shared__ Key<T> pivots[most_ways];
  __shared__ Key<T> common_keys[most_ways];
  __shared__ unsigned counts[most_ways + 1];
  follow_last_kernel();
  Portion<T> portion;
  portion.load_keys(level);
  const Tile tile = level.tiles[blockIdx.x];
  if (tile.count == 0) return;

  const unsigned way = threadIdx.x;
  const bool has_way = way < level.ways();
  const unsigned bucket = tile.range * level.ways() + way;
  bool next_is_common = false;
  if (has_way) {
    const Key<T> pivot = level.pivots[bucket];
    pivots[level.code(way)] = pivot;
    counts[way] = 0;
    // A key that comes this way and equals this moves on to the next. Where none should, it is one that never comes.
    next_is_common = way + 1 < level.ways() && level.holds_one_key(bucket + 1);
    common_keys[level.code(way)] = next_is_common ? level.pivots[bucket + 1] : way > 0 ? pivot : highest<Key<T>>;
  }
  if (way == 0) counts[nowhere] = 0;
  const bool has_common_keys = __syncthreads_or(next_is_common) != 0;

  while (portion.start < tile.count) {
    unsigned codes[Portion<T>::Keys::size];
    search(pivots, level.ways(), portion.keys.elements, codes);
    if (has_common_keys) {
#pragma unroll
      for (unsigned k = 0; k < portion.keys.size; ++k) {
        if (key_of(portion.keys[k]) == common_keys[codes[k]]) codes[k] = level.code(level.code(codes[k]) + 1);
      }
    }
#pragma unroll
    for (unsigned k = 0; k < portion.keys.size; k += 4)
      portion.codes[k / 4] = codes[k] + (codes[k + 1] << 8) + (codes[k + 2] << 16) + (codes[k + 3] << 24);
    portion.store_codes(level);
    if (portion.start + portion_size > tile.count) {
#pragma unroll
      for (unsigned k = 0; k < portion.keys.size; ++k) codes[k] = portion.place(k) < tile.count ? codes[k] : nowhere;
    }
    if (portion.advance(tile)) portion.load_keys(level);
#pragma unroll
    for (const unsigned code : codes) atomicAdd(&counts[code], 1);
  }
  __syncthreads();

  const unsigned count = has_way ? counts[level.code(way)] : 0;
  const unsigned in_bucket = count > 0 ? atomicAdd(&level.counts[bucket], count) : 0;
  const unsigned in_tile = block_prefix(count) - count;
  if (has_way) level.shares[size_t{blockIdx.x} * level.ways() + way] = {in_tile, in_bucket};
}

// A block for each range.
template <class T>
__global__ void place_buckets(Level<T> level) {
  follow_last_kernel();
  const bool has_way = threadIdx.x < level.ways();
  const unsigned bucket = blockIdx.x * level.ways() + threadIdx.x;
  const unsigned count = has_way ? level.counts[bucket] : 0;
  const unsigned end = level.range(blockIdx.x).begin + block_prefix(count);
  if (has_way) level.buckets[bucket] = {end - count, end};
}

// Gives each key the place at its way's cursor. With no branches, the atomics overlap.
template <class T, unsigned Count>
__device__ __forceinline__ void claim_places(const Portion<T>& portion, unsigned* cursors, unsigned (&places)[Count]) {
#pragma unroll
  for (unsigned k = 0; k < Count; ++k) places[k] = atomicAdd(&cursors[portion.code(k)], 1);
}

// The same for a portion that ends early, or whose neighbouring keys go the same way, as sorted ones do. Lanes that
// meet at one cursor take turns, so four keys share an atomic where they can. Junk stays where it is, past the count.
template <class T, unsigned Count>
__device__ __forceinline__ void claim_places_with_care(const Portion<T>& portion, Tile tile, unsigned* cursors,
                                                       unsigned (&places)[Count]) {
#pragma unroll
  for (unsigned first = 0; first < Count; first += 4) {
    if (portion.goes_one_way(first) && portion.place(first + 3) < tile.count) {
      const unsigned place = atomicAdd(&cursors[portion.code(first)], 4);
      for (unsigned k = 0; k < 4; ++k) places[first + k] = place + k;
    } else {
      for (unsigned k = first; k < first + 4; ++k)
        places[k] = portion.place(k) < tile.count ? atomicAdd(&cursors[portion.code(k)], 1) : portion.place(k);
    }
  }
}

// A block for each tile. It groups the keys by way in shared memory, so that each share goes out as one run.
// A run's first and last sectors are written in part, which is slow, so the larger the tile the better.
template <class T>
__global__ void __launch_bounds__(most_ways) move_keys(Level<T> level) {
  __shared__ unsigned cursors[most_ways];
  __shared__ unsigned shifts[most_ways];  // From a place in the grouped tile to one in `to`.
  follow_last_kernel();
  T* grouped = ws::dynamic_shared<T>();
  auto* grouped_codes = reinterpret_cast<uint8_t*>(grouped + level.tile_size);
  Portion<T> portion;
  portion.load_keys(level);
  portion.load_codes(level);
  const Tile tile = level.tiles[blockIdx.x];
  if (tile.count == 0) return;

  if (const unsigned way = threadIdx.x; way < level.ways()) {
    const unsigned bucket = tile.range * level.ways() + way;
    const Share share = level.shares[size_t{blockIdx.x} * level.ways() + way];
    const unsigned begin = level.buckets[bucket].begin;
    const unsigned stored_at = level.is_last ? begin : level.first_tile(bucket, begin) * level.tile_size;
    cursors[level.code(way)] = share.in_tile;
    shifts[level.code(way)] = stored_at + share.in_bucket - share.in_tile;
  }
  __syncthreads();

  while (portion.start < tile.count) {
    unsigned places[Portion<T>::Keys::size];
    if (portion.start + portion_size > tile.count || __any_sync(~0U, portion.goes_one_way(0))) {
      claim_places_with_care(portion, tile, cursors, places);
    } else {
      claim_places(portion, cursors, places);
    }
#pragma unroll
    for (unsigned k = 0; k < portion.keys.size; ++k) {
      grouped[places[k]] = portion.keys[k];
      grouped_codes[places[k]] = portion.code(k);
    }
    if (!portion.advance(tile)) break;
    portion.load_keys(level);
    portion.load_codes(level);
  }
  __syncthreads();

  level.with_target([&](auto target) {
#pragma unroll 8
    for (unsigned place = threadIdx.x; place < tile.count; place += blockDim.x)
      target[shifts[grouped_codes[place]] + place] = grouped[place];
  });
}

}  // namespace quicksort
