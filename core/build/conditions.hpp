// What decides a source's code apart from the files that a run keeps.
#pragma once

#include <map>

#include "model/source.hpp"

namespace warpsweep {

// By name: nvcc's version, the variables that add to nvcc's flags, and a hash for each of the user's headers that a
// source reaches through -isystem, CPATH or those variables. For Python, the versions of the interpreter and the
// libraries.
using BuildConditions = std::map<std::string, std::string>;

// The conditions here and now. The sources must have their text. Throws NoCompiler or NoPython.
BuildConditions build_conditions(const std::vector<Source>& sources);

// A line for each condition, and back.
std::string to_lines(const BuildConditions& conditions);
BuildConditions conditions_from_lines(const std::string& text);

// A phrase for each difference: "nvcc was 12.8.93, and is now 13.0.88".
std::vector<std::string> changes_between(BuildConditions earlier, BuildConditions now);

}  // namespace warpsweep
