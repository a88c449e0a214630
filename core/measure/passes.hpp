// The passes that launch one case, in their order: verifying, timing, and the searches for hidden faults.
#pragma once

#include "model/turns.hpp"
#include "verify/checker.hpp"

namespace warpsweep {

enum class Purpose {
  measure,  // Launch and check, take samples if the device has a timer, then look for hidden faults.
  verify,   // Launch and check once.
  replay,   // Launch and check once, marked for a profiler.
  profile   // Launch and check once, and then many times under the GPU's own profiler.
};

// Fills in the outcome, or throws CaseEnded. A variant's first case in a problem is given longer to show a rare fault.
void run_passes(const ReadyCase& ready, Purpose purpose, bool is_variants_first, Outcome& outcome);

// Launches and checks once, then takes the turn's samples. The device must have a timer.
void take_turn(const ReadyCase& ready, const Turn& turn, Outcome& outcome);

// Launches a reference variant once from zeros, to leave its answers in the results. Checks only guards and inputs.
void launch_for_answers(const ReadyCase& ready);
// Checks a reference variant against its own answers, from poisoned outputs. That shows an element that the reference
// leaves unwritten, and a reference that differs from itself.
void verify_reference(const ReadyCase& ready);

}  // namespace warpsweep
