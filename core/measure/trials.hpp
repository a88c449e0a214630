// The launches of one trial of an audit.
#pragma once

#include "verify/checker.hpp"

namespace warpsweep {

// The problem must be set up with the trial's alteration. A disturbed trial runs the `replacements`' kernels. Throws
// CaseEnded for a fault, or as skipped if the case cannot be judged this way; and CannotRetime.
void run_trial(const ReadyCase& ready, const Trial& trial, const std::vector<Replacement>& replacements,
               Outcome& outcome);

}  // namespace warpsweep
