// For `best --within`: the fewest kernels that stay near each problem's best.
#pragma once

#include "ship/choices.hpp"

namespace warpsweep {

// Gives the contests other winners, so that they share few kernels. A kernel serves a contest only where it is `ok`, at
// most `within` worse than the winner, and allowed by the contest's filter. Unless the run has no audits, a kernel must
// also have passed an audit, at some problem.
void keep_fewest_kernels(const Choices& choices, double within, const std::map<const Contest*, CaseFilter>& filters);

}  // namespace warpsweep
