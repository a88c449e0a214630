// A nudge makes what a launch left in memory slightly wrong. The host and the GPU share this code.
#pragma once

#include "device/memory.hpp"

namespace warpsweep {

// Poison does not catch a kernel that reuses an earlier launch's results, since poison does not look like a result. A
// nudge keeps each 32-bit word's high and low bits, and so its sign, its size and any tag, but changes the value by far
// more than rounding would.
struct Nudge {
  Region region;
  // Optional copies of the region, in its space. If they are given, a word is nudged only if it differs from
  // `before_any_launch` and equals both of the other copies.
  const std::byte* before_any_launch = nullptr;
  const std::byte* after_first_launch = nullptr;
  const std::byte* after_second_launch = nullptr;
  bool upward = true;
  bool spares_flags = true;  // Leaves words near 0 alone, since such a flag may say that the other words are valid.

  [[nodiscard]] WARPSWEEP_HOST_DEVICE uint64_t steps() const {
    return reinterpret_cast<uintptr_t>(region.data) % 4 == 0 ? region.size / 4 : 0;
  }

  WARPSWEEP_HOST_DEVICE void apply(uint64_t index) const {
    constexpr uint32_t step = 1 << 14;
    constexpr uint32_t largest_flag = 16;
    uint32_t& word = reinterpret_cast<uint32_t*>(region.data)[index];
    if (spares_flags && word + largest_flag <= 2 * largest_flag) return;
    const auto is_as_in = [&](const std::byte* copy) { return word == reinterpret_cast<const uint32_t*>(copy)[index]; };
    if (before_any_launch != nullptr &&
        (is_as_in(before_any_launch) || !is_as_in(after_first_launch) || !is_as_in(after_second_launch)))
      return;
    word = upward ? word + step : word - step;
  }
};

}  // namespace warpsweep
