// A sample sort, which uses nothing of a key but comparisons. Each level of partition.cuh does the work of up to
// eight levels of quicksort while reading the keys twice and writing them once. Once a bucket fits in a block,
// block_sort.cuh finishes it. The levels follow from n alone, so the host queues every launch without waiting.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>
#include <warpsweep/plugin.cuh>

#include "block_sort.cuh"
#include "partition.cuh"

namespace quicksort {

// A block for each bucket of the last level, with room for twice the mean. A larger bucket is rare. It is cut into
// halves of that room, which go through a bitonic network whose every exchange sorts two of them together.
template <class T>
__global__ void __launch_bounds__(most_ways, sizeof(T) == 4 ? 4 : 3) sort_buckets(Level<T> level) {
  if (level.holds_one_key(blockIdx.x)) return;
  const Range bucket = level.buckets[blockIdx.x];
  const unsigned half = blockDim.x / 64 * warp_keys;
  const bool fits = bucket.size() <= blockDim.x * row_keys;
  const unsigned halves = fits ? 2 : unsigned(ws::blocks_for(bucket.size(), half));
  const unsigned warp_start = threadIdx.x / 32 * warp_keys;
  for (unsigned run = 1; run < halves; run *= 2) {
    for (unsigned distance = run; distance > 0; distance /= 2) {
      for (unsigned low = 0; low < halves; ++low) {
        const unsigned high = low ^ (distance == run ? 2 * run - 1 : distance);
        if (high < low || high >= halves) continue;
        // The second half of the block takes `high`, which lies `high - 1` halves further on than its warps would.
        const unsigned count = fits ? bucket.size() : min(2 * half, bucket.size() - (high - 1) * half);
        const Output<T> keys = level.out + bucket.begin + (warp_start < half ? low : high - 1) * half + warp_start;
        sort_in_block<T>(keys, keys, int(count - warp_start), (count + warp_keys - 1) / warp_keys);
        if (!fits) __syncthreads();
      }
    }
  }
}

template <class T>
__global__ void __launch_bounds__(most_ways) sort_few(Input<T> in, Output<T> out, unsigned n) {
  const unsigned warp_start = threadIdx.x / 32 * warp_keys;
  sort_in_block<T>(in + warp_start, out + warp_start, int(n - warp_start), blockDim.x / 32);
}

template <class T>
class TunedSort {
 public:
  void prepare(ws::Setup& s, Input<T> in, Output<T> out, unsigned n, unsigned ways) {
    n_ = n;
    in_ = in;
    out_ = out;
    const ws_device device = s.launch().device();
    most_threads_ = std::min(most_ways, std::bit_floor(unsigned(device.shared_bytes_per_block / row_bytes<T>)));
    levels_.clear();
    const size_t room = size_t{most_threads_} * row_keys;
    if (n <= room) return;

    const unsigned tile_size = tile_size_for(device);
    const std::vector<unsigned> depths = depths_for(ws::blocks_for(n, room / 2), std::min(ways, most_threads_));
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
                         .pivots = s.scratch<T>("pivots", buckets).data(),
                         .counts = s.scratch<unsigned>("counts", buckets).data(),
                         .buckets = s.scratch<Range>("buckets", buckets).data(),
                         .tiles = s.scratch<Tile>("tiles", tiles).data(),
                         .shares = s.scratch<Share>("shares", tiles << depth).data(),
                         .codes = codes});
      ranges = buckets;
    }
  }

  void operator()(const ws::Launch& launch) const {
    const unsigned n = n_;
    const auto sorting = [&](size_t blocks, size_t threads) {
      return launch.with(blocks, unsigned(threads), threads * row_bytes<T>);
    };
    if (levels_.empty()) return sorting(1, 32 * ws::blocks_for(n, warp_keys))(sort_few<T>, in_, out_, n);

    unsigned ranges = 1;
    for (const Level<T>& level : levels_) {
      const unsigned tiles = level.first_tile(ranges, n);
      sorting(ranges, std::clamp(4 * level.ways(), 32U, most_threads_))(choose_pivots<T>, level);
      launch.with(tiles, most_ways)(find_ways<T>, level);
      launch.with(ranges, most_ways)(place_buckets<T>, level);
      launch.with(tiles, most_ways, level.tile_size * grouped_bytes)(move_keys<T>, level);
      ranges *= level.ways();
    }
    const size_t mean_warps = ws::blocks_for(ws::blocks_for(n, ranges), warp_keys);
    sorting(ranges, 64 * mean_warps).as_main()(sort_buckets<T>, levels_.back());
  }

 private:
  static constexpr size_t grouped_bytes = sizeof(T) + 1;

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
  unsigned most_threads_ = 0;  // In a block that sorts.
  std::vector<Level<T>> levels_;
};

}  // namespace quicksort
