// Writing out a stated tolerance, warning of one that is too wide, and suggesting one.
#pragma once

#include <string>

#include "verify/findings.hpp"

namespace warpsweep {

// The part's tolerance as the benchmark's author would write it, in YAML or in C++. Empty if none is stated.
std::string stated_text(const Expectation& expectation, const Expectation::Part& part);

// A warning, if the expectation's tolerance would let a large share of its numbers be anything.
std::optional<std::string> width_warning(Device& device, const Expectation& expectation);

// The end of a message about results that fail, which are still on the device. It suggests a tolerance that they would
// pass, if their errors are small and spread out, and doing nothing would not pass too. Otherwise it is empty.
std::string tolerance_advice(Device& device, const Findings& findings);

}  // namespace warpsweep
