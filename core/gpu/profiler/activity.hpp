// When the GPU ran each kernel, copy and fill, through CUPTI's activity records.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpsweep::cuda {

struct Activity {
  std::string kernel;  // Mangled. Empty for a copy or a fill.
  uint64_t start_ns = 0, end_ns = 0;
  uint32_t call = 0;  // Grows with each of the host's calls. The work of one graph launch shares a number.
};

// Throws CountersRefused.
void start_recording_activities();
void stop_recording_activities() noexcept;
// Returns what has ended since the last call, in the order of the host's calls. The device must be idle.
std::vector<Activity> take_activities();

}  // namespace warpsweep::cuda
