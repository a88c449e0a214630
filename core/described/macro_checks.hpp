// Ways in which a spec and its source can mean different things by one name.
#pragma once

#include "described/described.hpp"

namespace warpsweep {

// Throws a UserError at a macro among the axes whose values would not reach the sources as they seem to.
void check_macros(const std::vector<Axis>& axes, const std::vector<Source>& sources);

// For a parameter or knob that is named like a macro or constant, and does not change it. That is a UserError where
// `define` must have been meant, and otherwise a notice.
void check_names_shared_with_source(const Described& described, const std::vector<Axis>& swept);

}  // namespace warpsweep
