// Ways in which a spec and its source can mean different things by one name.
#pragma once

#include "described/described.hpp"

namespace warpsweep {

// Throws a UserError at a macro among the axes whose values would not reach the sources as they seem to. `code` is
// the C++ of the spec that is compiled with the sources.
void check_macros(const std::vector<Axis>& axes, const std::vector<Source>& sources, std::string code = "");

// For a parameter or knob that is named like a macro or constant, and does not change it. That is a UserError where
// `define` must have been meant, and otherwise a notice.
void check_names_shared_with_source(const Described& described, const std::vector<Axis>& swept);

// A spec's names match in any letter case, and C++'s do not. Throws a UserError at a word that the source defines, and
// that the spec would take for a name of its own in another letter case.
void require_exact_names(const Spec& spec, const Described& described, const std::vector<Axis>& swept);

// Gives a notice of the macros that the source tests, and that neither it, the flags nor the sweep define.
void tell_of_undefined_macros(const Described& described);

}  // namespace warpsweep
