// Tells which values a spec's statements need when they are compiled. The others are passed when the code runs, so that
// one build serves every size.
#pragma once

#include <set>
#include <string>

#include "model/source.hpp"

namespace warpsweep {

// The names that may have to be constant expressions in `code`, as a template's arguments must. In doubt, a name
// counts. `unit` is what the code is compiled after.
std::set<std::string> constant_names_in(const std::string& code, const Source& unit);

}  // namespace warpsweep
