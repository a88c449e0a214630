// What another run on the same card would give for a time. Times are in seconds.
#pragma once

#include "model/statistics.hpp"

namespace warpsweep {

// A case's samples are spread over so many placements of its buffers, and judged in so many stretches of time.
constexpr size_t sample_groups = 8;

// In the order that they were taken.
struct Samples {
  std::vector<double> times;
  std::vector<size_t> placements{};  // Of each, below `sample_groups`. Empty if no buffer was moved.
};

// The median, with an interval for what was sampled. Samples that share a placement, or lie close in time, agree more
// than others do. So it also spans what the groups, each taken as one sample, leave open.
Estimate estimate_from_groups(const Samples& samples);

// What one process cannot sample.
struct Unsampled {
  double tick = 0;        // Of the timer.
  double kernels = 1;     // In a launch.
  double clock_drop = 0;  // How far the GPU's clock fell from its highest, as a fraction.
  bool is_on_default_stream = false, is_ungated = false, is_in_graph = false;
};
Estimate allowing_for(const Unsampled& unsampled, const Estimate& sampled);

// Now and then a process gets no quick stream. An interval need not hold that, but `compare` must not call it a
// slowdown.
Estimate allowing_for_slow_stream(const Estimate& stored, double kernels);

// Widens the interval of a time that was taken on an unchosen stream, or with the host running ahead of the GPU.
Estimate allowing_for_backlog(const Estimate& stored);

// By what share of `time` two cases that one process finds equal may differ in another, if one of them launches so
// many more kernels.
double unsampled_difference(double more_kernels, double time);

}  // namespace warpsweep
