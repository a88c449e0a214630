#include "model/turns.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "model/repeatability.hpp"

namespace warpsweep {
namespace {

// Enough for a middle that ignores one outlier, where launches are quick enough for that.
uint64_t samples_for_each_turn(const std::vector<const Record*>& records) {
  constexpr double turn_seconds = 250e-6;
  constexpr double slow_launch_seconds = 0.01;
  const Outcome& outcome = records.front()->outcome;
  const double time = outcome.metric("time").value_or(0);
  if (time > slow_launch_seconds) return 1;
  return static_cast<uint64_t>(outcome.is_retimed() ? 3 : std::clamp(turn_seconds / time, 3.0, 16.0));
}

// Every second turn is the one before it backwards, which cancels a steady drift.
size_t index_at(size_t place, size_t turn, size_t count) {
  return ((turn % 2 == 0 ? place : count - 1 - place) + turn / 2) % count;
}

}  // namespace

std::vector<TurnTimes> take_turns(const std::vector<const Record*>& records, const TurnLimits& limits,
                                  const std::function<Outcome(size_t, const Turn&)>& time_turn) {
  const auto start = std::chrono::steady_clock::now();
  const uint64_t samples = samples_for_each_turn(records);
  const bool is_retimed = std::ranges::all_of(records, [](const Record* one) { return one->outcome.is_retimed(); });
  std::vector<TurnTimes> all(records.size());
  for (size_t turn = 0; turn < limits.most; ++turn) {
    for (size_t place = 0; place < all.size(); ++place) {
      const size_t index = index_at(place, turn, all.size());
      TurnTimes& times = all[index];
      const Turn asked{turn, samples, records[index]->outcome.is_ungated, is_retimed};
      times.last = time_turn(index, asked);
      if (times.last.status == Status::skipped) times.last = time_turn(index, asked);  // The host may have stalled.
      if (times.last.status != Status::ok) return all;
      times.turns.push_back(middle_mean(times.last.samples));
      times.samples.insert(times.samples.end(), times.last.samples.begin(), times.last.samples.end());
    }
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if ((turn + 1 >= limits.fewest && seconds > limits.seconds) || (limits.is_enough && limits.is_enough(all, seconds)))
      break;
  }
  return all;
}

Estimate paired_ratio(const TurnTimes& times, const TurnTimes& other) {
  std::vector<double> ratios;
  ratios.reserve(times.turns.size());
  for (size_t turn = 0; turn < times.turns.size(); ++turn) ratios.push_back(times.turns[turn] / other.turns.at(turn));
  const Estimate ratio = estimate_median(ratios);
  const auto kernels_of = [](const TurnTimes& one) { return one.last.metric(kernel_count_metric).value_or(1); };
  const double share = unsampled_difference(std::abs(kernels_of(times) - kernels_of(other)), middle_mean(other.turns));
  return {ratio.median, ratio.low - share, ratio.high + share};
}

}  // namespace warpsweep
