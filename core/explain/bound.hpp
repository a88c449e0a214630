// What limits a profiled case's speed.
#pragma once

#include "model/record.hpp"

namespace warpsweep {

enum class Bound { memory, arithmetic, latency, too_few_blocks, launch };

struct UnitShare {
  std::string label;  // "device memory".
  double share = 0;   // Of the case's time, that it would need at its peak rate.
  Bound bound = Bound::memory;
  std::string advice;
};

// The outcomes must have a profile.

// The busiest first.
std::vector<UnitShare> unit_shares(const Outcome& outcome);
Bound bound_of(const Outcome& outcome);
// "too few blocks".
std::string_view to_text(Bound bound);
// "Bound by memory: ...", with the grounds and what to try.
std::string bound_text(const Outcome& outcome);

// Then nearly every instruction does the work itself, and there is no overhead to cut.
bool is_mostly_multiply_adds(const Profile& profile);

}  // namespace warpsweep
