// The checks of a launch that need no right answer: poisons, guards, inputs and a benchmark's own checks.
#pragma once

#include "verify/fixture.hpp"

namespace warpsweep {

// Throws unless every result has an expectation or a check, or the benchmark has opted out.
void require_judges(const Fixture& fixture);

// The fewest further poisons that catch what the first launch's poison, `all_ones`, cannot.
std::vector<Poison> later_poisons(const Fixture& fixture);
void poison(const Fixture& fixture, BufferRole role, Poison poison);

// Both throw CaseEnded, as wrong.

// Checks that the guards are intact, and the inputs unchanged.
void verify_unharmed(Device& device, const Fixture& fixture);
void run_own_checks(Device& device, const Fixture& fixture, const ws_launch& launch);

double run_probe(Device& device, const Probe& probe, const ws_launch& launch);

}  // namespace warpsweep
