// Catches a launcher that works its answer out once, keeps it, and from then on only copies it.
#pragma once

#include "verify/checker.hpp"

namespace warpsweep {

// Throws CaseEnded if the launcher only copies, and its results stay the same whatever its inputs hold.
void require_fresh_answer(const ReadyCase& ready, Checker& checker);

}  // namespace warpsweep
