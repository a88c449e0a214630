// The launches of one case, pass by pass.
#pragma once

#include "model/turns.hpp"
#include "verify/checker.hpp"

namespace warpsweep {

enum class Purpose {
  measure,  // Launch and check, take samples if the device has times, then try to catch the variant out.
  verify,   // Launch and check once.
  replay,   // Launch and check once, marked for a profiler.
  profile   // Launch and check once, and then many times under the GPU's own profiler.
};

// Fills in the outcome, or throws CaseEnded. A variant's first case in a problem is given longer to show a rare fault.
void run_passes(const ReadyCase& ready, Purpose purpose, bool is_variants_first, Outcome& outcome);

// Launches and checks once, then takes the turn's samples. The device must have times.
void take_turn(const ReadyCase& ready, const Turn& turn, Outcome& outcome);

// Launches once from zeros, and checks only that no harm was done. What it leaves is a reference's answer.
void launch_for_answers(const ReadyCase& ready);

}  // namespace warpsweep
