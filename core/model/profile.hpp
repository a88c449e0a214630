// What a GPU's profiler saw of one launch of a variant.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/metrics.hpp"

namespace warpsweep {

struct LineProfile {
  std::string file;  // For a kernel that has no line information, its name, and the line is 0.
  int line = 0;
  uint64_t instructions = 0;  // That warps ran.
  uint64_t lanes = 0;         // That were active, summed over those.
  uint64_t local_sectors = 0;
  Metrics stalls{};  // How many samples found a warp here, by what it was doing, in CUPTI's words: "long_scoreboard".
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
