// Which names a described benchmark's expressions use, and whether they may.
#pragma once

#include "described/described.hpp"

namespace warpsweep {

// Returns, for each variant, the names that it uses, in lower case. Throws a UserError at a name that is unknown, or
// has no value yet where it stands.
std::vector<std::vector<std::string>> check_names(const Described& described);

// Adds the names that these axes' values use, and so on. All are in lower case.
void add_names_behind(std::vector<std::string>& names, const std::vector<Axis>& axes, const Aliases& aliases);

// Throws a UserError at an output or inout that no variant on the GPU names.
void require_results_passed(const Described& described);

}  // namespace warpsweep
