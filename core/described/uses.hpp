// Which names a described benchmark's expressions use, and whether they may.
#pragma once

#include "described/described.hpp"

namespace warpsweep {

// Returns, for each variant, the names that it uses, in lower case. Throws a UserError at a name that is unknown, or
// has no value yet where it stands.
std::vector<std::vector<std::string>> check_names(const Described& described);

// Those in the axes' values, in lower case.
std::vector<std::string> names_used_by(const std::vector<Axis>& axes, const Aliases& aliases);

}  // namespace warpsweep
