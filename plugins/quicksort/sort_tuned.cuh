// A sample sort, which uses nothing of a key but comparisons. Each level of partition.cuh does the work of up to
// eight levels of quicksort while reading the keys twice and writing them once. Once a bucket fits in a block,
// buckets.cuh finishes it. Pairs are the exception: pair_buckets.cuh finishes them, and reads their keys as numbers.
// The levels follow from n alone, so the host queues every launch without waiting.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <vector>
#include <warpsweep/plugin.cuh>

#include "buckets.cuh"
#include "pair_buckets.cuh"
#include "partition.cuh"

namespace quicksort {

// experiments/tuning/sort.yaml sweeps these.
struct SortSizes {
  unsigned bucket;   // The most keys that the last level's buckets have on average.
  unsigned row;      // Keys that a thread holds while it sorts one: short_row or long_row.
  unsigned samples;  // For each pivot.
  double room;       // In the first launch over buckets, as a multiple of the mean. Keys need no first launch, with 0.
};

template <class T>
SortSizes sizes_for(size_t n, const ws_device& device) {
  const size_t share = ws::blocks_for(n, std::bit_floor(device.sms));  // Of each multiprocessor.
  // Counting has room for nearly every bucket, since the network that takes the rest is far slower.
  if (is_pair<T>) return share <= 8192 ? SortSizes{4096, short_row, 16, 2.6} : SortSizes{4096, short_row, 32, 2.25};
  // While each has a bucket or two, what matters is the length of the chain of steps.
  if (share <= 4096) return {unsigned(std::max<size_t>(share, 512)), short_row, 16, 0};
  if (share <= 8192) return {4096, short_row, 32, 0};
  // While each has a few dozen, a second launch loses more in its last round than it gains.
  if (share <= 131072) return sizeof(T) == 4 ? SortSizes{4096, long_row, 32, 0} : SortSizes{2048, short_row, 32, 0};
  return {4096, long_row, 32, 1.25};
}

template <class T>
class TunedSort {
 public:
  void prepare(ws::Setup& s, Input<T> in, Output<T> out, unsigned n, unsigned ways,
               std::optional<SortSizes> sizes = {}) {
    const ws_device device = s.launch().device();
    n_ = n;
    in_ = in;
    out_ = out;
    sizes_ = sizes.value_or(sizes_for<T>(n, device));
    block_keys_ = std::min(
        most_block_keys, short_row * std::bit_floor(unsigned(device.shared_bytes_per_block / row_bytes<T, short_row>)));
    levels_.clear();
    if (n <= block_keys_) return;

    const unsigned tile_size = tile_size_for(device);
    const std::vector<unsigned> depths = depths_for(ws::blocks_for(n, std::min(sizes_.bucket, block_keys_ / 2)), ways);
    const size_t last_ranges = size_t{1} << std::reduce(depths.begin(), depths.end() - 1);
    const size_t most_keys = (n / tile_size + last_ranges) * tile_size;
    ws::skip_unless(most_keys <= UINT32_MAX, "too few ways for so many keys");
    std::vector<T*> spares;
    while (spares.size() < std::min<size_t>(2, depths.size() - 1))
      spares.push_back(s.scratch<T>("spare", most_keys).data());
    unsigned* codes = s.scratch<unsigned>("codes", most_keys / 4).data();

    size_t ranges = 1;
    for (const unsigned depth : depths) {
      const bool is_first = levels_.empty();
      const bool is_last = levels_.size() + 1 == depths.size();
      const size_t buckets = ranges << depth;
      const size_t tiles = n / tile_size + ranges;
      levels_.push_back({.in = in,
                         .out = out,
                         .from = is_first ? as_one_array<const T>(in) : levels_.back().to,
                         .to = is_last ? as_one_array<T>(out) : spares[levels_.size() % 2],
                         .is_last = is_last,
                         .n = n,
                         .from_size = is_first ? n : unsigned(most_keys),
                         .tile_size = tile_size,
                         .depth = depth,
                         .ranges = is_first ? nullptr : levels_.back().buckets,
                         .pivots = s.scratch<Key<T>>("pivots", buckets).data(),
                         .counts = s.scratch<unsigned>("counts", buckets).data(),
                         .buckets = s.scratch<Range>("buckets", buckets).data(),
                         .tiles = s.scratch<Tile>("tiles", tiles).data(),
                         .shares = s.scratch<Share>("shares", tiles << depth).data(),
                         .codes = codes});
      ranges = buckets;
    }
  }

  void operator()(const ws::Launch& launch) const {
    if (levels_.empty()) return sorting<short_row>(launch, 1, n_)(sort_few<T>, in_, out_, n_);

    const ws::Launch next = launch.early();
    unsigned ranges = 1;
    for (const Level<T>& level : levels_) {
      const unsigned tiles = level.first_tile(ranges, n_);
      const unsigned samples = std::max(sizes_.samples, short_row) * level.ways();
      sorting<short_row>(ranges == 1 ? launch : next, ranges, samples)(choose_pivots<T>, level);
      next.with(tiles, most_ways)(find_ways<T>, level);
      next.with(ranges, most_ways)(place_buckets<T>, level);
      next.with(tiles, most_ways, level.tile_size * grouped_bytes)(move_keys<T>, level);
      ranges *= level.ways();
    }
    if constexpr (is_pair<T>) {
      finish_by_counting(next, ranges);
    } else {
      sizes_.row == short_row ? finish<short_row>(next, ranges) : finish<long_row>(next, ranges);
    }
  }

 private:
  static constexpr size_t grouped_bytes = sizeof(T) + 1;

  // Blocks of whole warps that hold so many keys, or as many as they can.
  template <unsigned Row>
  [[nodiscard]] ws::Launch sorting(const ws::Launch& launch, size_t blocks, size_t keys) const {
    const size_t threads = 32 * ws::blocks_for(std::min<size_t>(keys, block_keys_), size_t{32} * Row);
    return launch.with(blocks, unsigned(threads), threads * row_bytes<T, Row>);
  }

  // Blocks for sort_any_bucket, which needs an even number of warps. Fewer samples give buckets that differ more.
  template <unsigned Row>
  [[nodiscard]] ws::Launch sorting_any(const ws::Launch& launch, size_t blocks, size_t mean) const {
    constexpr size_t two_warps = size_t{64} * Row;
    return sorting<Row>(launch, blocks, ws::blocks_for((sizes_.samples < 32 ? 3 : 2) * mean, two_warps) * two_warps);
  }

  template <unsigned Row>
  void finish(const ws::Launch& launch, unsigned buckets) const {
    const size_t mean = ws::blocks_for(n_, buckets);
    unsigned least = 1;
    if (sizes_.room > 0) {
      const ws::Launch usual = sorting<Row>(launch, buckets, size_t(sizes_.room * double(mean)));
      usual.as_main()(sort_buckets<T, Row>, levels_.back());
      least += usual.block.x * Row;
    }
    const ws::Launch rest = sorting_any<Row>(launch, buckets, mean);
    (sizes_.room > 0 ? rest : rest.as_main())(sort_large_buckets<T, Row>, levels_.back(), least);
  }

  void finish_by_counting(const ws::Launch& launch, unsigned buckets) const {
    const size_t mean = ws::blocks_for(n_, buckets);
    constexpr size_t other_shared_bytes = 256;
    const size_t fitting = (launch.device().shared_bytes_per_block - other_shared_bytes) / counted_row_bytes / 32;
    const size_t wanted = ws::blocks_for(size_t(sizes_.room * double(mean)), size_t{32} * counted_row);
    const size_t threads = 32 * std::clamp<size_t>(wanted, 1, std::min<size_t>(fitting, 32));
    launch.with(buckets, unsigned(threads), threads * counted_row_bytes).as_main()(count_buckets, levels_.back());
    sorting_any<short_row>(launch, std::min(buckets, 4 * launch.device().sms), mean)(sort_uncounted_buckets,
                                                                                     levels_.back(), buckets);
  }

  // As large as lets two blocks share a multiprocessor, and leaves each four tiles; but a portion for every warp.
  [[nodiscard]] unsigned tile_size_for(const ws_device& device) const {
    constexpr size_t unit = size_t{most_ways} / 32 * portion_size;
    constexpr size_t other_shared_bytes = 4096;
    const size_t fitting = (device.shared_bytes_per_block / 2 - other_shared_bytes) / grouped_bytes;
    return unsigned(unit * std::max<size_t>(1, std::min<size_t>(fitting, n_ / 4 / device.sms) / unit));
  }

  // The halvings that it takes to make so many buckets, shared evenly among as few levels as can be. A level needs
  // four ways for a common key to have one to itself.
  static std::vector<unsigned> depths_for(size_t buckets, unsigned ways) {
    auto halvings = size_t(std::countr_zero(std::bit_ceil(buckets)));
    std::vector<unsigned> depths;
    for (size_t left = ws::blocks_for(halvings, size_t(std::countr_zero(ways))); left > 0; --left) {
      const size_t depth = ws::blocks_for(halvings, left);
      depths.push_back(std::max(unsigned(depth), 2U));
      halvings -= depth;
    }
    return depths;
  }

  Input<T> in_{};
  Output<T> out_{};
  unsigned n_ = 0;
  unsigned block_keys_ = 0;  // The most that one block can sort.
  SortSizes sizes_{};
  std::vector<Level<T>> levels_;
};

}  // namespace quicksort
