// The launches of one case: checked, sampled, and checked again.
#pragma once

#include "registry/library.hpp"
#include "runner/launcher.hpp"
#include "runner/scope.hpp"

namespace warpsweep {

enum class Purpose {
  measure,  // Launch and check, take samples if the device has times, then launch and check again.
  replay    // Launch and check once, marked for a profiler.
};

// A case whose problem is set up and whose variant is prepared.
struct ReadyCase {
  Device& device;
  Launcher& launcher;
  const BoundCase& bound;
  void* instance;  // The plugin's own object for the problem.
  const Scope& scope;
  Shape shape;
};

// Fills in the outcome, or throws CaseEnded.
void exercise(const ReadyCase& ready, Purpose purpose, const Measure& measure, Outcome& outcome);

}  // namespace warpsweep
