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
  double sm_clock = 0;  // The lowest clock of any round.
  std::vector<std::string> warnings;
  bool gated = true;
  Unsampled unsampled{};
  bool was_dropped = false;
  bool was_gpu_shared = false;
};

std::string dropped_warning(const Measure& measure);

// Whether CUDA_LAUNCH_BLOCKING makes the host wait for each kernel, so that no gate could be opened.
bool launches_block();

// Samples in rounds until the median is as precise as `measure` asks, or is surely above `drop_time`, or the samples
// add up to `measure.budget`. `first_launch_seconds` is an upper bound on one launch's time, and sizes the first round.
Timing take_samples(Timer& timer, RoundRequest request, const Measure& measure, double first_launch_seconds,
                    double drop_time = HUGE_VAL);

// Takes `count` samples in one round, without moving the buffers.
Timing take_few_samples(Timer& timer, RoundRequest request, size_t count);

}  // namespace warpsweep
