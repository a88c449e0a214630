// Choosing a tolerance, and advising on one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/expectation.hpp"

namespace warpsweep {

// The median magnitude of the values that are finite and not 0. Returns 0 if there are none.
double typical_size(const std::vector<double>& values);
Tolerance usual_tolerance(const ElementType& type, double typical);

// Whether many of these expected values would also pass as 0, or as each other.
bool is_too_wide(const Tolerance& tolerance, const std::vector<double>& expected);

// Returns a tolerance that the results now on the device pass with room to spare, if every error is of rounding's size.
// Otherwise empty.
std::optional<Tolerance> tolerance_for_rounding(Device& device, const std::vector<const Expectation*>& expectations);

// A tolerance in C++, "ws::Tolerance{1e-05, 0.001}", and in a spec, "{absolute: 1e-05, relative: 0.001}".
std::string sdk_text(const Tolerance& tolerance);
std::string spec_text(const Tolerance& tolerance);

}  // namespace warpsweep
