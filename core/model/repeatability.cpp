#include "model/repeatability.hpp"

#include <algorithm>
#include <cmath>

namespace warpsweep {
namespace {

// On an H100, what a launch costs differs between processes by up to this, and by this for each of its kernels.
constexpr double process_seconds = 0.1e-6;
constexpr double process_seconds_per_kernel = 0.05e-6;
// The default stream cannot be chosen for its speed, so there each kernel differs by up to this. And the gap between
// two kernels there has one of two lengths, 1 µs apart, for as long as a case lasts.
constexpr double default_stream_seconds_per_kernel = 0.2e-6;
constexpr double default_stream_seconds_per_gap = 0.5e-6;
// With no gate, the time includes the host's launch and wait, which differ between processes by up to this.
constexpr double ungated_seconds = 0.6e-6;
// Within a graph, by this share of those.
constexpr double share_in_graph = 0.25;
// Long kernels differ by about this share between processes.
constexpr double process_share = 0.0015;
// Two copies of one kernel differ by about this, since their code lies in different places.
constexpr double code_placement_seconds = 0.03e-6;
// A clock that a power limit holds down wanders, by about this share of its drop. Less is only an inexact reading.
constexpr double wandering_share_of_drop = 1.0 / 3;
constexpr double least_clock_drop = 0.01;

template <class GroupOf>
void span_groups(Estimate& estimate, const std::vector<double>& times, const GroupOf& group_of) {
  std::vector<std::vector<double>> groups(sample_groups);
  for (size_t i = 0; i < times.size(); ++i) groups.at(group_of(i)).push_back(times[i]);
  std::vector<double> middles;
  for (const std::vector<double>& group : groups) {
    if (!group.empty()) middles.push_back(middle_mean(group));
  }
  const Estimate mean = estimate_mean(middles);
  estimate.low = std::min(estimate.low, mean.low);
  estimate.high = std::max(estimate.high, mean.high);
}

}  // namespace

Estimate estimate_from_groups(const Samples& samples) {
  const std::vector<double>& times = samples.times;
  Estimate estimate = estimate_median_of_series(times);
  span_groups(estimate, times, [&](size_t i) { return i * sample_groups / times.size(); });
  if (!samples.placements.empty()) span_groups(estimate, times, [&](size_t i) { return samples.placements.at(i); });
  return estimate;
}

Estimate allowing_for(const Unsampled& unsampled, const Estimate& sampled) {
  const double time = sampled.median;
  const double drop = unsampled.clock_drop < least_clock_drop ? 0 : unsampled.clock_drop;
  const double kernels = std::max(unsampled.kernels, 1.0);
  const double of_stream = unsampled.is_on_default_stream ? default_stream_seconds_per_kernel * kernels +
                                                                default_stream_seconds_per_gap * (kernels - 1)
                                                          : process_seconds_per_kernel * kernels;
  const double launching = process_seconds + of_stream + (unsampled.is_ungated ? ungated_seconds : 0);
  const double allowance = launching * (unsampled.is_in_graph ? share_in_graph : 1) +
                           (process_share + wandering_share_of_drop * drop) * time;
  // std::hypot would need glibc 2.35, which is newer than that of RHEL 9.
  const auto reach_of = [&](double end) {
    return std::max(std::sqrt((end - time) * (end - time) + allowance * allowance), unsampled.tick);
  };
  return {time, std::max(time - reach_of(sampled.low), 0.0), time + reach_of(sampled.high)};
}

Estimate allowing_for_slow_stream(const Estimate& stored, double kernels) {
  constexpr double further_seconds_per_kernel = 0.12e-6;
  return {stored.median, std::max(stored.low - further_seconds_per_kernel * kernels, stored.median / 10), stored.high};
}

// A backlog in the stream delayed one kernel by up to 1 µs, and a chain of them by up to 8%, or 3 µs.
Estimate allowing_for_backlog(const Estimate& stored) {
  const double time = stored.median;
  const double allowance = 1e-6 + std::min(0.08 * time, 3e-6) + process_share * time;
  return {time, std::max(stored.low - allowance, time / 10), stored.high + allowance};
}

double unsampled_difference(double more_kernels, double time) {
  return (code_placement_seconds + process_seconds_per_kernel * more_kernels) / time + process_share / 2;
}

}  // namespace warpsweep
