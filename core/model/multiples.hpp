// Rounds sizes to multiples, as for alignment and pages.
#pragma once

#include <cstdint>

namespace warpsweep {

// The least multiple of `unit` that is no less than `value`.
constexpr uint64_t rounded_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

}  // namespace warpsweep
