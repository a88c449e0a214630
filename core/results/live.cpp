#include "results/live.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace warpsweep {

// Past 32 turns the buffers' placements repeat. The turns stop sooner once the ratio's interval clears the threshold.
TurnLimits live_limits(const Measure& measure, double threshold) {
  constexpr size_t turns_before_looking = 12;
  TurnLimits limits{.most = 32, .seconds = 2 * measure.budget};
  limits.is_enough = [threshold](const std::vector<TurnTimes>& times, double /*seconds*/) {
    if (times.front().turns.size() < turns_before_looking) return false;
    const Estimate ratio = paired_ratio(times.back(), times.front());
    return ratio.low > 1 + threshold || ratio.high < 1 - threshold ||
           (ratio.low > 1 - threshold && ratio.high < 1 + threshold);
  };
  return limits;
}

void judge_live(Match& match, const std::vector<TurnTimes>& times, double threshold) {
  const TurnTimes& old = times.front();
  const TurnTimes& now = times.back();
  const auto note = [](const char* side, const Outcome& outcome) {
    return fmt::format("the {} case is {} here: {}", side, to_text(outcome.status), outcome.message);
  };
  if (is_fault(now.last.status)) {
    match.ratio.reset();
    match.change = Change::broken;
    match.remark = note("new", now.last);
  } else if (old.last.status != Status::ok || now.last.status != Status::ok) {
    match.remark =
        "as stored, since " + (old.last.status != Status::ok ? note("old", old.last) : note("new", now.last));
  } else {
    match.time_before = middle_mean(old.turns);
    match.time_after = middle_mean(now.turns);
    match.ratio = paired_ratio(now, old);
    match.change = change_of(*match.ratio, threshold);
    match.remark.clear();
    if (old.last.was_gpu_shared || now.last.was_gpu_shared) leave_unjudged(match, "during the turns");
  }
}

}  // namespace warpsweep
