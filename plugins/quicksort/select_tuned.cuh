// Flag, scan and scatter in one launch, so that flags and sums never reach memory. Each warp gathers its kept keys
// in shared memory while earlier tiles post their counts, then writes them out in whole lines.
#pragma once

#include <warpsweep/plugin.cuh>

#include "look_back.cuh"
#include "select_steps.cuh"

namespace quicksort {

// A warp takes Loads rows of neighbouring keys, and a lane takes a pack of four from each row.
template <unsigned Warps, unsigned Loads>
__global__ void __launch_bounds__(32 * Warps) select_tuned(Selection task, Post* posts) {
  using Held = ws::Packs<unsigned, Loads>;
  constexpr unsigned row = 32 * Held::width;
  const unsigned lane = threadIdx.x % 32;
  const unsigned warp = threadIdx.x / 32;
  Held keys;  // Beyond the end they are 0, which is above no pivot.
  keys.load(task.keys, task.n, (size_t{blockIdx.x} * Warps + warp) * Loads * row + size_t{lane} * Held::width, row);

  // A row keeps at most 128 keys, so one word holds the counts of four rows, and one prefix sum serves them all.
  unsigned counts[Loads / 4] = {};
  unsigned total = 0;
#pragma unroll
  for (unsigned k = 0; k < Held::size; ++k) {
    const unsigned flag = keys[k] > task.pivot ? 1 : 0;
    counts[k / 16] += flag << (k / 4 % 4 * 8);
    total += flag;
  }
  const LookBack<Warps> look_back(posts, total);

  unsigned* gathered = ws::dynamic_shared<unsigned>() + size_t{warp} * Loads * row;
  unsigned kept = 0;
#pragma unroll
  for (unsigned word = 0; word < Loads / 4; ++word) {
    const unsigned through_lane = warp_prefix(counts[word], lane);
    const unsigned whole_rows = __shfl_sync(~0U, through_lane, 31);
#pragma unroll
    for (unsigned byte = 0; byte < 4; ++byte) {
      unsigned at = kept + ((through_lane - counts[word]) >> (8 * byte) & 0xff);
#pragma unroll
      for (unsigned k = 0; k < 4; ++k) {
        const unsigned key = keys[16 * word + 4 * byte + k];
        if (key > task.pivot) gathered[at++] = key;
      }
      kept += whole_rows >> (8 * byte) & 0xff;
    }
  }

  const unsigned before = look_back.before_warp();
  unsigned* to = task.kept + before;
#pragma unroll 4
  for (int i = int(lane) - int(before % 32); i < int(kept); i += 32) {
    if (i >= 0) to[i] = gathered[i];
  }
  if (blockIdx.x + 1 == gridDim.x && threadIdx.x + 1 == blockDim.x) *task.count = before + kept;
}

// experiments/tuning/scan.yaml sweeps the sizes.
class TunedSelect {
 public:
  void prepare(ws::Setup& s, size_t n) {
    loads_ = tiles_for(n, warps, most_loads) < s.launch().device().sms ? fewest_loads : most_loads;
    posts_ = s.scratch<Post>("posts", tiles_for(n, warps, loads_));
  }
  void operator()(const ws::Launch& launch, const Selection& task) const {
    const auto kernel = loads_ == most_loads ? select_tuned<warps, most_loads> : select_tuned<warps, fewest_loads>;
    after_zeroing(launch, posts_)
        .with(posts_.size(), 32 * warps, tile_size(warps, loads_) * sizeof(unsigned))(kernel, task, posts_.data());
  }

 private:
  static constexpr unsigned warps = 8, most_loads = 8, fewest_loads = 4;
  unsigned loads_ = 0;  // The fewest, where large tiles would leave multiprocessors idle.
  ws::Buffer<Post> posts_;
};

}  // namespace quicksort
