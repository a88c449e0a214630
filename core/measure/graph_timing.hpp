// Times a launch as its share of a graph of many launches, each with its own copy of the buffers.
#pragma once

#include "measure/sampling.hpp"
#include "verify/checker.hpp"

namespace warpsweep {

// Takes samples as `request` describes. Each sample lasts about `seconds`.
using RoundTaker = std::function<Timing(const RoundRequest& request, double seconds)>;

// `alone` is the case's outcome so far, with its time between two events. Throws CannotRetime. Afterwards the plugin
// has been called for launches that never ran on its own buffers, so the case should launch no more.
Timing time_in_graph(const ReadyCase& ready, Checker& checker, const Outcome& alone, const RoundTaker& sampler);

}  // namespace warpsweep
