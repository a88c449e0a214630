// A GPU's case at the size that the spec gives for the emulator.
#pragma once

#include "spec/spec.hpp"

namespace warpsweep {

// The case with the parameters and the grid under `emulator:`, and its own knobs and block. Empty if `emulator:` gives
// its benchmark no parameter. Throws a UserError if the spec allows no such case.
std::optional<Case> small_case_for(const Case& which, const Spec& spec, const std::vector<Plugin>& plugins);

}  // namespace warpsweep
