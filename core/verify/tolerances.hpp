// Choosing a tolerance, and advising on one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/expectation.hpp"

namespace warpsweep {

// The median size of those that are finite and not 0. With none, 0.
double typical_size(const std::vector<double>& values);
Tolerance usual_tolerance(const ElementType& type, double typical);

// Whether many of these expected values would also pass as 0, or as each other.
bool is_too_wide(const Tolerance& tolerance, const std::vector<double>& expected);

// If all that is wrong with the results now on the device is of rounding's size: a tolerance that they pass with room
// to spare.
std::optional<Tolerance> tolerance_for_rounding(Device& device, const std::vector<const Expectation*>& expectations);

// "ws::Tolerance{1e-05, 0.001}", and "{absolute: 1e-05, relative: 0.001}".
std::string sdk_text(const Tolerance& tolerance);
std::string spec_text(const Tolerance& tolerance);

}  // namespace warpsweep
