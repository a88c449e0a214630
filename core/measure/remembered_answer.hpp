// Catches a launcher that works its answer out once, keeps it, and from then on only hands it back.
#pragma once

#include "verify/checker.hpp"

namespace warpsweep {

// Throws CaseEnded if the results stay the same on inputs that have another answer, or if a launch does less work when
// its inputs are those of the launch before it. The case has been found right.
void require_fresh_answer(const ReadyCase& ready, Checker& checker);

}  // namespace warpsweep
