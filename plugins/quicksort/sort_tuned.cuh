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
__global__ void __launch_bounds__(most_ways) sort_buckets(Level<T> level) {
  if (level.holds_one_key(blockIdx.x)) return;
  const Range bucket = level.buckets[blockIdx.x];
  const unsigned half = blockDim.x / 64 * warp_keys;
  const unsigned halves = max(2U, unsigned(ws::blocks_for(bucket.size(), half)));
  const unsigned warp_start = threadIdx.x / 32 * warp_keys;
  for (unsigned run = 1; run < halves; run *= 2) {
    for (unsigned distance = run; distance > 0; distance /= 2) {
      for (unsigned low = 0; low < halves; ++low) {
        const unsigned high = low ^ (distance == run ? 2 * run - 1 : distance);
        if (high < low || high >= halves) continue;
        const unsigned count = min(2 * half, bucket.size() - (high - 1) * half);
        T* keys = level.to + bucket.begin + (warp_start < half ? low : high - 1) * half + warp_start;
        sort_in_block(keys, keys, int(count - warp_start), (count + warp_keys - 1) / warp_keys);
        if (halves > 2) __syncthreads();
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
    const size_t fitting = s.launch().device().shared_bytes_per_block / sorting_bytes<T>(1);
    most_threads_ = std::min(most_ways, std::bit_floor(unsigned(fitting)));
    levels_.clear();
    const size_t room = size_t{most_threads_} * row_keys;
    if (in.size() <= room) return;

    // Enough halvings to bring the mean bucket to half a block's room, shared evenly among as few levels as can be.
    auto halvings = unsigned(std::countr_zero(std::bit_ceil(ws::blocks_for(in.size(), room / 2))));
    size_t ranges = 1;
    for (size_t left = ws::blocks_for(halvings, size_t(std::countr_zero(std::min(ways, most_threads_)))); left > 0;
         --left) {
      const auto depth = unsigned(ws::blocks_for(halvings, left));
      add_level(s, ranges, std::max(depth, 2U), left == 1);
      halvings -= depth;
      ranges *= levels_.back().ways();
    }
  }

  void operator()(const ws::Launch& launch) const {
    const auto n = unsigned(in_.size());
    const auto sorting = [&](size_t blocks, size_t threads) {
      return launch.with(blocks, unsigned(threads), sorting_bytes<T>(unsigned(threads)));
    };
    if (levels_.empty()) return sorting(1, 32 * ws::blocks_for(n, warp_keys))(sort_few<T>, in_.data(), out_, n);

    unsigned ranges = 1;
    for (const Level<T>& level : levels_) {
      const ws::Launch by_tile = launch.with(first_tile<T>(ranges, n), tile_threads<T>);
      sorting(ranges, std::clamp(4 * level.ways(), 32U, most_threads_))(choose_pivots<T>, level);
      by_tile(find_ways<T>, level);
      launch.with(ranges, most_ways)(place_buckets<T>, level);
      by_tile(move_keys<T>, level);
      ranges *= level.ways();
    }
    sorting(ranges, 64 * ws::blocks_for(ws::blocks_for(n, ranges), warp_keys))
        .as_main()(sort_buckets<T>, levels_.back());
  }

 private:
  void add_level(ws::Setup& s, size_t ranges, unsigned depth, bool is_last) {
    const auto n = unsigned(in_.size());
    const size_t buckets = ranges << depth;
    const size_t tiles = first_tile<T>(unsigned(ranges), n);
    const size_t spaced_keys = size_t{first_tile<T>(unsigned(buckets), n)} * tile_keys<T>;
    levels_.push_back({.from = levels_.empty() ? in_.data() : levels_.back().to,
                       .to = is_last ? out_ : s.scratch<T>("spare", spaced_keys).data(),
                       .is_last = is_last,
                       .n = n,
                       .depth = depth,
                       .ranges = levels_.empty() ? nullptr : levels_.back().buckets,
                       .pivots = s.scratch<T>("pivots", buckets).data(),
                       .counts = s.scratch<unsigned>("counts", buckets).data(),
                       .buckets = s.scratch<Range>("buckets", buckets).data(),
                       .tiles = s.scratch<Tile>("tiles", tiles).data(),
                       .shares = s.scratch<Share>("shares", tiles << depth).data(),
                       .key_ways = s.scratch<unsigned>("key_ways", tiles * tile_keys<T> / 4).data()});
  }

  ws::Span<T> in_;
  T* out_ = nullptr;
  unsigned most_threads_ = 0;  // In a block that sorts.
  std::vector<Level<T>> levels_;
};

}  // namespace quicksort
