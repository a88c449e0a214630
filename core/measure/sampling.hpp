// How many samples to take, and when to stop.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "device/timer.hpp"
#include "model/repeatability.hpp"

namespace warpsweep {

struct Timing {
  Samples samples;
  double sm_clock = 0;  // The lowest seen.
  std::vector<std::string> warnings;
  bool gated = true;
  Unsampled unsampled{};
  bool was_dropped = false;
  bool was_gpu_shared = false;
};

// Whether CUDA_LAUNCH_BLOCKING makes the host wait for each kernel, so that no gate could be opened.
bool launches_block();

// Samples in rounds until the median is as precise as `measure` asks, or the samples add up to its budget.
// `first_launch_seconds` is a bound on one launch's time, which sizes the first round. It also stops once the median
// is surely above `drop_time`.
Timing take_samples(Timer& timer, RoundRequest request, const Measure& measure, double first_launch_seconds,
                    double drop_time = HUGE_VAL);

// Takes so many, with the buffers where they are.
Timing take_few_samples(Timer& timer, RoundRequest request, size_t count);

}  // namespace warpsweep
