// Google Benchmark's JSON, which CI dashboards read.
#pragma once

#include <ostream>

#include "results/results.hpp"

namespace warpsweep {

// Throws a UserError if no case has a time, since there would be no row to write.
void require_times_for_gbench(const std::vector<Results>& runs);
// Each case with a time gets nine rows from its samples, and one for its median.
void write_gbench(std::ostream& out, const std::vector<Results>& runs);

}  // namespace warpsweep
