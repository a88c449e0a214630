// What warps wait for at a line, in words.
#pragma once

#include "explain/line_costs.hpp"

namespace warpsweep {

struct StallContext {
  double instruction_share = 0;  // The line's, of all the case's.
  bool has_atomics = false;
  bool is_bound_by_memory = false;  // Then the wait for memory cannot be hidden.
  bool is_mostly_multiply_adds = false;
};

// The commonest kind among `stalls`, which are a LineProfile's.
Cause stall_cause(const Metrics& stalls, const StallContext& context);

}  // namespace warpsweep
