// Times a launch as its share of a loop that is long enough for the GPU's clock to settle under its power limit.
#pragma once

#include "measure/sampling.hpp"
#include "verify/checker.hpp"

namespace warpsweep {

// `alone` is the case's outcome so far, with its time between two events. With `is_rough`, the loop is too short for
// the clock to settle. Throws CannotRetime.
Timing time_sustained(const ReadyCase& ready, Checker& checker, const Outcome& alone, bool is_rough);

}  // namespace warpsweep
