// The launches of one case, pass by pass.
#pragma once

#include "runner/checker.hpp"

namespace warpsweep {

enum class Purpose {
  measure,  // Launch and check, take samples if the device has times, then try to catch the variant out.
  replay    // Launch and check once, marked for a profiler.
};

// Fills in the outcome, or throws CaseEnded. A variant's first case in a problem is given longer to show a rare fault.
void exercise(const ReadyCase& ready, Purpose purpose, bool is_variants_first, Outcome& outcome);

}  // namespace warpsweep
