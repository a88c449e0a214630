// An account of why one profiled case takes longer than another.
#pragma once

#include "explain/line_costs.hpp"

namespace warpsweep {

// One reason for a part of the gap.
struct GapCause {
  double seconds = 0;
  Cause cause;
  std::vector<LineCost> lines{};  // The slower case's lines that add most to it, the largest first.
};

// A case's time has four parts: its schedulers issue an instruction, or they have warps and none is ready, or a
// multiprocessor has no warp while another still has, or no kernel runs. Each figure is the slower case's less the
// quicker case's, so the four add up to the gap.
struct Gap {
  double issuing = 0, idle = 0, uneven = 0, outside = 0;
  std::vector<GapCause> causes;  // The causes that matter, the largest first.
};

// Both outcomes must have a time and a profile.
Gap account_of_gap(const Outcome& slower, const Outcome& quicker);

}  // namespace warpsweep
