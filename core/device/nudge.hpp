// Making what a launch left in memory slightly wrong, for the host and the GPU.
#pragma once

#include "device/memory.hpp"

namespace warpsweep {

// Poison does not fool a kernel that looks for an earlier launch's results, since it looks like none. A nudge keeps
// each 32-bit word's high and low bits, and so the sign, size and any tag, and changes the value by far more than a
// rounding.
struct Nudge {
  Region region;
  // In the region's space. If they are given, only words are nudged that differ from the first and equal the others.
  const std::byte* before_any_launch = nullptr;
  const std::byte* after_first_launch = nullptr;
  const std::byte* after_second_launch = nullptr;
  bool upward = true;
  bool spares_flags = true;  // Words near 0 stay, since one may say that the rest are valid.

  [[nodiscard]] WARPSWEEP_HOST_DEVICE uint64_t words() const {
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

void nudge_on_host(const Nudge& nudge);

}  // namespace warpsweep
