// For `compare --live`: judges a Match by timing its old and new cases again, in turns.
#pragma once

#include "model/turns.hpp"
#include "results/comparison.hpp"

namespace warpsweep {

TurnLimits live_limits(const Measure& measure, double threshold);

// Updates `match` from `times`, which holds the old case's turns and then the new case's.
void judge_live(Match& match, const std::vector<TurnTimes>& times, double threshold);

}  // namespace warpsweep
