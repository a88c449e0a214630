// A setting's value: a number with a unit, or one of some words. Each throws a UserError at the value.
#pragma once

#include <span>
#include <string>

#include "spec/text.hpp"

namespace warpsweep {

// "60s" is 60 and "s"; "1 %" is 1 and "%". The number must be above zero.
std::pair<double, std::string> read_quantity(const Text& value, const Text& key);
double read_seconds(const Text& value, const Text& key);
// Its place among the names.
size_t read_choice(const Text& value, std::string_view what, std::span<const std::string_view> names);

}  // namespace warpsweep
