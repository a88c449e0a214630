// A playoff times a contest's closest cases again, in turns. This file chooses those finalists and picks the winner.
#pragma once

#include "model/manifest.hpp"
#include "model/turns.hpp"
#include "results/ranking.hpp"

namespace warpsweep {

// The leader, then the cases that may be as fast, the likeliest first. Empty if no playoff is needed, or one was held.
std::vector<const Summary*> choose_finalists(const Contest& contest);

TurnLimits playoff_limits(const Measure& measure);

// Copies of the finalists' records, each with its PlayoffResult and a time that agrees with it. A record that was first
// timed on `device`, the card that ran the turns, also gains the turns' samples, unless its own are from another timer.
std::vector<Record> decide_playoff(const Contest& contest, const std::vector<const Record*>& finalists,
                                   const std::vector<TurnTimes>& times, const DeviceInfo& device);

}  // namespace warpsweep
