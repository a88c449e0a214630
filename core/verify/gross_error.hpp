// Judging results on inputs that the tolerances were not chosen for, where only a gross error shows a bug.
#pragma once

#include "verify/checker.hpp"

namespace warpsweep {

// Call it after a launch. Throws WrongResult for a result that is not finite, or is off by more than `trial.leeway` of
// the largest answer. Throws CaseEnded, as skipped, if such an error says nothing about the variant: the answer itself
// overflows, or the results jump as far when the inputs are nudged.
void require_no_gross_error(const ReadyCase& ready, const Trial& trial);

}  // namespace warpsweep
