// When the GPU ran each kernel, copy and fill, through CUPTI's activity records.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/case.hpp"

namespace warpsweep::cuda {

struct Activity {
  std::string kernel;  // Mangled. Empty for a copy or a fill.
  uint64_t start_ns = 0, end_ns = 0;
  uint32_t call = 0;  // Grows with each of the host's calls. The work of one graph launch shares a number.
  Dim3 grid{}, block{};
  bool is_in_graph = false;
};

// Throws CountersRefused.
void start_recording_activities();
void stop_recording_activities() noexcept;
// Returns what has ended since the last call, in the order of the host's calls. Work that is still running holds back
// some that has ended, unless this is the `last` call.
enum class Taking { usual, last };
std::vector<Activity> take_activities(Taking taking = Taking::usual);

}  // namespace warpsweep::cuda
