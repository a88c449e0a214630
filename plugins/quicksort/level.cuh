// One level of a quicksort with up to 255 pivots. It cuts each range into buckets, which are the next level's ranges.
#pragma once

#include <warpsweep/plugin.cuh>

#include "pair.cuh"
#include "pivot.cuh"

namespace quicksort {

constexpr unsigned most_ways = 256;  // So that a way is one byte.

// The keys that one block takes. All are of one range.
struct alignas(8) Tile {
  unsigned range, count;
};

// The keys of one tile that go one way: where they start in the tile once it is grouped, and in their bucket.
struct alignas(8) Share {
  unsigned in_tile, in_bucket;
};

template <class T>
struct Level {
  Input<T> in;  // The first level reads this, and the last writes `out`.
  Output<T> out;
  const T* from;  // Between levels there are gaps: each range starts on a tile of its own.
  T* to;
  bool is_last;
  unsigned n, from_size, tile_size, depth;
  const Range* ranges;  // Null at the first level. These and the buckets are places in the output.
  // For each way of each range:
  Key<T>* pivots;  // Way w takes the keys above pivot w, up to pivot w + 1. Pivot 0 is not used.
  unsigned* counts;
  Range* buckets;
  // For each tile, for each of its ways, and a byte for each of its keys:
  Tile* tiles;
  Share* shares;
  unsigned* codes;

  [[nodiscard]] __host__ __device__ unsigned ways() const { return 1U << depth; }
  [[nodiscard]] __device__ Range range(unsigned index) const { return ranges != nullptr ? ranges[index] : Range{0, n}; }

  // Each calls `use` with what this level reads, or writes. For keys, `from` and `to` are `in` and `out` at the ends.
  template <class Use>
  __device__ __forceinline__ void with_source(Use use) const {
    if (is_pair<T> && ranges == nullptr) return use(in);
    use(from);
  }
  template <class Use>
  __device__ __forceinline__ void with_target(Use use) const {
    if (is_pair<T> && is_last) return use(out);
    use(to);
  }

  // A way's bits in reverse, which is how a search finds them. Tables in shared memory go by these codes.
  // The code of a code is the way.
  [[nodiscard]] __device__ unsigned code(unsigned way) const { return __brev(way) >> (32 - depth); }

  // Each range before it may waste up to a tile.
  [[nodiscard]] __host__ __device__ unsigned first_tile(unsigned range, unsigned begin) const {
    return begin / tile_size + range;
  }

  // A key so common that it is two pivots running gets the way between them to itself, so no block has to sort it.
  [[nodiscard]] __device__ bool holds_one_key(unsigned bucket) const {
    const unsigned way = bucket & (ways() - 1);
    return way > 0 && way + 1 < ways() && !(pivots[bucket] < pivots[bucket + 1]);
  }
};

constexpr unsigned portion_size = 32 * 16;

// A warp works through its tile in portions, and each of its threads holds 16 keys of one, and a byte for each.
// A portion may reach beyond the tile's count. It then holds junk there.
template <class T>
struct Portion {
  using Keys = ws::Packs<T, 16 / ws::Packs<T>::width>;
  static constexpr unsigned row = 32 * Keys::width;

  unsigned start = threadIdx.x / 32 * portion_size;  // In the tile.
  Keys keys;
  ws::Packs<unsigned> codes;

  // Where key k is in the tile.
  [[nodiscard]] __device__ unsigned place(unsigned k) const {
    return start + unsigned(Keys::index(k, threadIdx.x % 32 * Keys::width, row));
  }
  [[nodiscard]] __device__ uint8_t code(unsigned k) const { return uint8_t(codes[k / 4] >> (k % 4 * 8)); }

  // Of the four keys from `first`.
  [[nodiscard]] __device__ bool goes_one_way(unsigned first) const {
    return codes[first / 4] == code(first) * 0x01010101U;
  }

  __device__ void load_keys(const Level<T>& level) {
    level.with_source(
        [&](auto source) { load_packs(keys, source, level.from_size, blockIdx.x * level.tile_size + place(0), row); });
  }
  __device__ void load_codes(const Level<T>& level) { codes.load(level.codes, SIZE_MAX, first_word(level)); }
  __device__ void store_codes(const Level<T>& level) const { codes.store(level.codes, SIZE_MAX, first_word(level)); }

  // Moves on to this warp's next portion, if there is one.
  __device__ bool advance(Tile tile) {
    start += blockDim.x / 32 * portion_size;
    return start < tile.count;
  }

 private:
  [[nodiscard]] __device__ unsigned first_word(const Level<T>& level) const {
    return (blockIdx.x * level.tile_size + start) / 4 + threadIdx.x % 32 * 4;
  }
};

}  // namespace quicksort
