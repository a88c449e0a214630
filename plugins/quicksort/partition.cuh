// One level of a quicksort with up to 255 pivots: it cuts each range into buckets, which are the next level's ranges.
// Four launches choose the pivots, find each key's way among them, place the buckets, and move the keys.
#pragma once

#include <warpsweep/plugin.cuh>

#include "block_sort.cuh"
#include "pivot.cuh"
#include "prefix.cuh"

namespace quicksort {

constexpr unsigned most_ways = 256;  // So that a way is one byte.

// A block takes a tile of 32 KiB, and each of its threads 16 keys.
template <class T>
using TileKeys = ws::Packs<T, sizeof(T)>;
using TileWays = ws::Packs<unsigned>;
template <class T>
constexpr unsigned tile_keys = (32 << 10) / sizeof(T);
template <class T>
constexpr unsigned tile_threads = tile_keys<T> / TileKeys<T>::size;

// Between levels each range starts on a tile of its own, so that no tile has two sets of pivots.
template <class T>
__host__ __device__ unsigned first_tile(unsigned range, unsigned begin) {
  return begin / tile_keys<T> + range;
}

struct alignas(8) Tile {
  unsigned range, count;
};

// The keys of one tile that go one way: where they start in the tile once it is grouped, and in their bucket.
struct alignas(8) Share {
  unsigned in_tile, in_bucket;
};

template <class T>
struct Level {
  const T* from;
  T* to;
  bool is_last;  // Then `to` is the output, which has no gaps.
  unsigned n, depth;
  const Range* ranges;  // Null at the first level. These and the buckets are places in the output.
  // For each way of each range:
  T* pivots;  // Way w takes the keys above pivot w, up to pivot w + 1. Pivot 0 is not used.
  unsigned* counts;
  Range* buckets;
  // For each tile, for each of its ways, and for each of its keys:
  Tile* tiles;
  Share* shares;
  unsigned* key_ways;

  [[nodiscard]] __host__ __device__ unsigned ways() const { return 1U << depth; }
  [[nodiscard]] __device__ Range range(unsigned index) const { return ranges != nullptr ? ranges[index] : Range{0, n}; }

  // A key so common that it is two pivots running gets the way between them to itself, and needs no more sorting.
  [[nodiscard]] __device__ bool holds_one_key(unsigned bucket) const {
    const unsigned way = bucket & (ways() - 1);
    return way > 0 && way + 1 < ways() && !(pivots[bucket] < pivots[bucket + 1]);
  }
};

// A block for each range, of at least a thread for each way. It sorts a sample, and takes evenly spaced keys of that.
template <class T>
__global__ void __launch_bounds__(most_ways) choose_pivots(Level<T> level) {
  const Range range = level.range(blockIdx.x);
  const unsigned first = first_tile<T>(blockIdx.x, range.begin);
  for (unsigned tile = threadIdx.x; first + tile < first_tile<T>(blockIdx.x + 1, range.end); tile += blockDim.x) {
    level.tiles[first + tile] = {blockIdx.x, min(range.size() - min(range.size(), tile * tile_keys<T>), tile_keys<T>)};
  }

  const Range stored{first * tile_keys<T>, first * tile_keys<T> + range.size()};
  T keys[row_keys];
#pragma unroll
  for (unsigned k = 0; k < row_keys; ++k)
    keys[k] = range.size() > 0 ? sample(level.from, stored, threadIdx.x * row_keys + k) : 0;
  sort_rows(keys, ws::dynamic_shared<T>(), blockDim.x / 32);

  const unsigned spacing = blockDim.x >> level.depth;
  if (threadIdx.x % spacing != 0) return;
  const unsigned bucket = blockIdx.x * level.ways() + threadIdx.x / spacing;
  level.pivots[bucket] = keys[0];
  level.counts[bucket] = 0;
}

// A block for each tile. It notes each key's way, and claims room in each bucket for the keys that go there.
template <class T>
__global__ void __launch_bounds__(tile_threads<T>) find_ways(Level<T> level) {
  using Keys = TileKeys<T>;
  constexpr unsigned stride = tile_threads<T> * Keys::width;
  __shared__ T tree[most_ways];  // The children of node i are 2i and 2i + 1, so the top levels share few banks.
  __shared__ T common_keys[most_ways];
  __shared__ unsigned counts[most_ways];
  const Tile tile = level.tiles[blockIdx.x];
  if (tile.count == 0) return;
  Keys keys;
  keys.load(level.from + size_t{blockIdx.x} * tile_keys<T>, tile.count, threadIdx.x * Keys::width, stride);

  const unsigned ways = level.ways();
  const unsigned way = threadIdx.x;
  const unsigned bucket = tile.range * ways + way;
  bool next_is_common = false;
  if (way < ways) {
    const T pivot = level.pivots[bucket];
    tree[way > 0 ? (ways + way) >> __ffs(way) : 0] = pivot;
    counts[way] = 0;
    // Failing a common key, the pivot below: no key that comes this way can equal it.
    next_is_common = way + 1 < ways && level.holds_one_key(bucket + 1);
    common_keys[way] = next_is_common ? level.pivots[bucket + 1] : way > 0 ? pivot : highest<T>;
  }
  const bool has_common_keys = __syncthreads_or(next_is_common) != 0;

  // All of a thread's keys go down the tree together, so their loads overlap.
  unsigned nodes[Keys::size];
  const T root = tree[1];
#pragma unroll
  for (unsigned k = 0; k < Keys::size; ++k) nodes[k] = root < keys[k] ? 3 : 2;
  for (unsigned step = 1; step < level.depth; ++step) {
#pragma unroll
    for (unsigned k = 0; k < Keys::size; ++k) nodes[k] = 2 * nodes[k] + (tree[nodes[k]] < keys[k] ? 1 : 0);
  }
  if (has_common_keys) {
#pragma unroll
    for (unsigned k = 0; k < Keys::size; ++k) nodes[k] += keys[k] == common_keys[nodes[k] - ways] ? 1 : 0;
  }

  TileWays found{};
#pragma unroll
  for (unsigned k = 0; k < Keys::size; ++k) {
    found[k / 4] |= (nodes[k] - ways) << (k % 4 * 8);
    if (unsigned(Keys::index(k, threadIdx.x * Keys::width, stride)) < tile.count)
      atomicAdd(&counts[nodes[k] - ways], 1);
  }
  found.store(level.key_ways, SIZE_MAX, ws::thread_index() * TileWays::size);
  __syncthreads();

  const unsigned count = way < ways ? counts[way] : 0;
  const unsigned in_bucket = count > 0 ? atomicAdd(&level.counts[bucket], count) : 0;
  const unsigned in_tile = block_prefix(count) - count;
  if (way < ways) level.shares[size_t{blockIdx.x} * ways + way] = {in_tile, in_bucket};
}

// A block for each range.
template <class T>
__global__ void place_buckets(Level<T> level) {
  const bool has_way = threadIdx.x < level.ways();
  const unsigned bucket = blockIdx.x * level.ways() + threadIdx.x;
  const unsigned count = has_way ? level.counts[bucket] : 0;
  const unsigned end = level.range(blockIdx.x).begin + block_prefix(count);
  if (has_way) level.buckets[bucket] = {end - count, end};
}

// A block for each tile. It groups the keys by way in shared memory, so that each share goes out as one run.
template <class T>
__global__ void __launch_bounds__(tile_threads<T>) move_keys(Level<T> level) {
  using Keys = TileKeys<T>;
  constexpr unsigned stride = tile_threads<T> * Keys::width;
  __shared__ T grouped[tile_keys<T>];
  __shared__ uint8_t grouped_ways[tile_keys<T>];
  __shared__ unsigned cursors[most_ways];
  __shared__ unsigned shifts[most_ways];  // From a place in the grouped tile to one in `to`.
  const Tile tile = level.tiles[blockIdx.x];
  if (tile.count == 0) return;
  Keys keys;
  keys.load(level.from + size_t{blockIdx.x} * tile_keys<T>, tile.count, threadIdx.x * Keys::width, stride);
  TileWays found;
  found.load(level.key_ways, SIZE_MAX, ws::thread_index() * TileWays::size);

  if (const unsigned way = threadIdx.x; way < level.ways()) {
    const unsigned bucket = tile.range * level.ways() + way;
    const Share share = level.shares[size_t{blockIdx.x} * level.ways() + way];
    const unsigned begin = level.buckets[bucket].begin;
    cursors[way] = share.in_tile;
    shifts[way] = (level.is_last ? begin : first_tile<T>(bucket, begin) * tile_keys<T>)+share.in_bucket - share.in_tile;
  }
  __syncthreads();

#pragma unroll
  for (unsigned k = 0; k < Keys::size; ++k) {
    if (unsigned(Keys::index(k, threadIdx.x * Keys::width, stride)) >= tile.count) continue;
    const auto way = uint8_t(found[k / 4] >> (k % 4 * 8));
    const unsigned place = atomicAdd(&cursors[way], 1);
    grouped[place] = keys[k];
    grouped_ways[place] = way;
  }
  __syncthreads();

#pragma unroll
  for (unsigned k = 0; k < Keys::size; ++k) {
    const unsigned place = k * tile_threads<T> + threadIdx.x;
    if (place < tile.count) level.to[shifts[grouped_ways[place]] + place] = grouped[place];
  }
}

}  // namespace quicksort
