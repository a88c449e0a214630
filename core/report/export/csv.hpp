// Records as a spreadsheet reads them.
#pragma once

#include <ostream>
#include <vector>

#include "results/results.hpp"

namespace warpsweep {

// A row for each record, and a column for each parameter, knob and metric that any record has.
void write_csv(std::ostream& out, const std::vector<Results>& runs);

}  // namespace warpsweep
