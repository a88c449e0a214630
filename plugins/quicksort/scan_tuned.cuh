// A prefix sum that reads and writes each element once. A block keeps a large tile in registers, so there are few
// tiles to look back over, and posts the tile's total before it scans it.
#pragma once

#include <warpsweep/plugin.cuh>

#include "look_back.cuh"

namespace quicksort {

// A warp takes Loads rows of neighbouring elements, and a lane takes a pack of four from each row.
template <unsigned Warps, unsigned Loads>
__global__ void __launch_bounds__(32 * Warps)
    scan_tuned(const unsigned* __restrict__ in, unsigned* __restrict__ out, size_t n, Post* posts) {
  using Held = ws::Packs<unsigned, Loads>;
  constexpr unsigned row = 32 * Held::width;
  const unsigned lane = threadIdx.x % 32;
  const size_t first = (size_t{blockIdx.x} * Warps + threadIdx.x / 32) * Loads * row + size_t{lane} * Held::width;
  Held held;
  held.load(in, n, first, row);

  unsigned total = 0;
  for (const unsigned element : held.elements) total += element;
  const LookBack<Warps> look_back(posts, total);

  unsigned earlier_rows = 0;
#pragma unroll
  for (unsigned pack = 0; pack < Held::size; pack += Held::width) {
    for (unsigned k = 1; k < Held::width; ++k) held[pack + k] += held[pack + k - 1];
    const unsigned own = held[pack + Held::width - 1];
    const unsigned through_lane = warp_prefix(own, lane);
    for (unsigned k = 0; k < Held::width; ++k) held[pack + k] += earlier_rows + through_lane - own;
    earlier_rows += __shfl_sync(~0U, through_lane, 31);
  }

  const unsigned before = look_back.before_warp();
  for (unsigned& element : held.elements) element += before;
  held.store(out, n, first, row);
}

// experiments/tuning/scan.yaml sweeps the sizes.
class TunedScan {
 public:
  void prepare(ws::Setup& s, size_t n) {
    loads_ = tiles_for(n, warps, most_loads) < s.launch().device().sms ? fewest_loads : most_loads;
    posts_ = s.scratch<Post>("posts", tiles_for(n, warps, loads_));
  }
  void operator()(const ws::Launch& launch, const unsigned* in, unsigned* out, size_t n) const {
    const auto kernel = loads_ == most_loads ? scan_tuned<warps, most_loads> : scan_tuned<warps, fewest_loads>;
    after_zeroing(launch, posts_).with(posts_.size(), 32 * warps)(kernel, in, out, n, posts_.data());
  }

 private:
  static constexpr unsigned warps = 4, most_loads = 16, fewest_loads = 4;
  unsigned loads_ = 0;  // The fewest, where large tiles would leave multiprocessors idle.
  ws::Buffer<Post> posts_;
};

}  // namespace quicksort
