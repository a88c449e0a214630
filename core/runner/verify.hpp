// Making sure that a launch gave the right answer, and did no harm.
#pragma once

#include "runner/scope.hpp"

namespace warpsweep {

// Throws unless every result is judged, or the benchmark has opted out.
void require_judges(const Scope& scope);

// What the outputs hold before each launch that follows the first. No one poison catches everything: it may have the
// right answer's bits, or be what a minimum or maximum that is never reset would start from.
std::vector<uint8_t> later_poisons(const Scope& scope);

void poison(Device& device, const Scope& scope, BufferRole role, uint8_t byte);

// Throws CaseEnded, as wrong, naming the buffer and the index. `poison_byte` is what the outputs held before.
void verify(Device& device, const Scope& scope, const ws_launch& launch, uint8_t poison_byte);

// The same, for the guards and the inputs alone.
void verify_unharmed(Device& device, const Scope& scope);

double run_probe(Device& device, const Probe& probe, const ws_launch& launch);

}  // namespace warpsweep
