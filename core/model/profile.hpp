// What a GPU's profiler saw of one launch of a variant.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "model/metrics.hpp"

namespace warpsweep {

// What a machine instruction does. `other` is mostly integer arithmetic, moves and branches.
enum class Work {
  other,
  arithmetic,
  tensor,
  special,
  reciprocal,
  load,
  store,
  local,
  shared,
  shuffle,
  atomic,
  async_copy,
  tensor_copy,
  mbarrier,
  barrier
};
inline std::string_view to_text(Work work) {
  return std::array{"other",  "arithmetic", "tensor", "special",    "reciprocal",  "load",     "store",  "local",
                    "shared", "shuffle",    "atomic", "async_copy", "tensor_copy", "mbarrier", "barrier"}
      .at(static_cast<size_t>(work));
}

struct LineProfile {
  std::string file;  // For a kernel that has no line information, its name, and the line is 0.
  int line = 0;
  uint64_t instructions = 0;  // That warps ran.
  uint64_t lanes = 0;         // That were active, summed over those.
  uint64_t local_sectors = 0;
  // How many samples found a warp at this line or waiting for it, by kind. A kind is the Work that the warp waited for,
  // or "unknown", or else CUPTI's word, such as "membar".
  Metrics stalls{};
  Metrics idle{};                // Those of the samples in which the warp's scheduler issued nothing.
  Metrics work{};                // The `instructions`, by their Work.
  uint64_t narrow_accesses = 0;  // The loads and stores among them that move under 128 bits for a lane.
  bool operator==(const LineProfile&) const = default;
};

// Times are in seconds, summed over the launch's kernels.
struct Profile {
  // How long each of the GPU's units would need for its part of the work, at its peak rate.
  Metrics unit_seconds;
  // How long the busiest multiprocessor had a warp, and the average one.
  double busiest_sm_seconds = 0, mean_sm_seconds = 0;
  double occupancy = 0;  // Of the multiprocessors, while they had a warp.
  std::vector<LineProfile> lines;
  bool operator==(const Profile&) const = default;
};

}  // namespace warpsweep
