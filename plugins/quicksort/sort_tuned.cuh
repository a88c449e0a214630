// A sample sort, which uses nothing of a key but comparisons. Each level of partition.cuh does the work of up to
// eight levels of quicksort in one pass over memory. Once a bucket fits in a block, block_sort.cuh finishes it.
// The levels follow from n alone, so the host queues every launch without waiting.
#pragma once

#include <algorithm>
#include <bit>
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
        const unsigned count = fits ? bucket.size() : min(2 * half, bucket.size() - (high - 1) * half);
        T* keys = level.to + bucket.begin + (warp_start < half ? low : high - 1) * half + warp_start;
        sort_in_block(keys, keys, int(count - warp_start), (count + warp_keys - 1) / warp_keys);
        if (!fits) __syncthreads();
      }
    }
  }
}

template <class T>
__global__ void __launch_bounds__(most_ways) sort_few(const T* in, T* out, unsigned n) {
  const unsigned warp_start = threadIdx.x / 32 * warp_keys;
  sort_in_block(in + warp_start, out + warp_start, int(n - warp_start), blockDim.x / 32);
}

template <class T>
class TunedSort {
 public:
  void prepare(ws::Setup& s, const ws::Span<T>& in, T* out, unsigned ways) {
    in_ = in;
    out_ = out;
    const ws_device device = s.launch().device();
    most_threads_ = std::min(most_ways, std::bit_floor(unsigned(device.shared_bytes_per_block / row_bytes<T>)));
    levels_.clear();
    const size_t room = size_t{most_threads_} * row_keys;
    if (in.size() <= room) return;

    // Enough halvings to bring the mean bucket to half a block's room, shared evenly among as few levels as can be.
    auto halvings = unsigned(std::countr_zero(std::bit_ceil(ws::blocks_for(in.size(), room / 2))));
    const auto deepest = size_t(std::countr_zero(std::min(ways, most_threads_)));
    size_t ranges = 1;
    for (size_t left = ws::blocks_for(halvings, deepest); left > 0; --left) {
      const auto depth = unsigned(ws::blocks_for(halvings, left));
      add_level(s, ranges, std::max(depth, 2U), tile_size_for(device), left == 1);
      halvings -= depth;
      ranges *= levels_.back().ways();
    }
  }

  void operator()(const ws::Launch& launch) const {
    const auto n = unsigned(in_.size());
    const auto sorting = [&](size_t blocks, size_t threads) {
      return launch.with(blocks, unsigned(threads), threads * row_bytes<T>);
    };
    if (levels_.empty()) return sorting(1, 32 * ws::blocks_for(n, warp_keys))(sort_few<T>, in_.data(), out_, n);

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

  // As large as lets two blocks share a multiprocessor, if that leaves each multiprocessor four tiles.
  [[nodiscard]] unsigned tile_size_for(const ws_device& device) const {
    constexpr size_t unit = size_t{most_ways} / 32 * portion_size;
    constexpr size_t other_shared_bytes = 4096;
    const size_t fitting = (device.shared_bytes_per_block / 2 - other_shared_bytes) / grouped_bytes;
    return unsigned(unit * std::max<size_t>(1, std::min(fitting, in_.size() / 4 / device.sms) / unit));
  }

  void add_level(ws::Setup& s, size_t ranges, unsigned depth, unsigned tile_size, bool is_last) {
    const auto n = unsigned(in_.size());
    const size_t buckets = ranges << depth;
    const size_t tiles = n / tile_size + ranges;
    const size_t spaced_keys = (n / tile_size + buckets) * tile_size;
    ws::skip_unless(is_last || spaced_keys <= UINT32_MAX, "too few ways for so many keys");
    levels_.push_back({.from = levels_.empty() ? in_.data() : levels_.back().to,
                       .to = is_last ? out_ : s.scratch<T>("spare", spaced_keys).data(),
                       .is_last = is_last,
                       .n = n,
                       .from_size = levels_.empty() ? n : unsigned(tiles * tile_size),
                       .tile_size = tile_size,
                       .depth = depth,
                       .ranges = levels_.empty() ? nullptr : levels_.back().buckets,
                       .pivots = s.scratch<T>("pivots", buckets).data(),
                       .counts = s.scratch<unsigned>("counts", buckets).data(),
                       .buckets = s.scratch<Range>("buckets", buckets).data(),
                       .tiles = s.scratch<Tile>("tiles", tiles).data(),
                       .shares = s.scratch<Share>("shares", tiles << depth).data(),
                       .codes = s.scratch<unsigned>("codes", tiles * tile_size / 4).data()});
  }

  ws::Span<T> in_;
  T* out_ = nullptr;
  unsigned most_threads_ = 0;  // In a block that sorts.
  std::vector<Level<T>> levels_;
};

}  // namespace quicksort
