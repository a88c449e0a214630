// What warps wait for at a line, in words.
#pragma once

#include "explain/line_costs.hpp"

namespace warpsweep {

struct StallContext {
  double instruction_share = 0;  // The line's share of all the instructions that the case ran.
  bool has_atomics = false;
  bool is_bound_by_memory = false;  // If true, the wait for memory cannot be hidden, so no advice is given on it.
  bool is_mostly_multiply_adds = false;
};

// Describes the commonest kind of stall in `stalls`, which comes from a LineProfile.
Cause stall_cause(const Metrics& stalls, const StallContext& context);

}  // namespace warpsweep
