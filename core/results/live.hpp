// A match of two runs, judged by timing both its cases again in turns.
#pragma once

#include "model/turns.hpp"
#include "results/comparison.hpp"

namespace warpsweep {

TurnLimits live_limits(const Measure& measure, double threshold);

// `times` has the old case's turns, and then the new one's.
void judge_live(Match& match, const std::vector<TurnTimes>& times, double threshold);

}  // namespace warpsweep
