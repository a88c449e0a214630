// Who meets in a contest's playoff, and what it decides.
#pragma once

#include "model/manifest.hpp"
#include "model/turns.hpp"
#include "results/ranking.hpp"

namespace warpsweep {

// The leader and those that may match it, the likeliest first. Empty if the contest needs no playoff, or has had one.
std::vector<const Summary*> choose_finalists(const Contest& contest);

TurnLimits playoff_limits(const Measure& measure);

// The finalists' records, each with its result. Those from the `device` that gave the turns gain their samples.
std::vector<Record> decide_playoff(const Contest& contest, const std::vector<const Record*>& finalists,
                                   const std::vector<TurnTimes>& times, const DeviceInfo& device);

}  // namespace warpsweep
