// Where two cases of one run differ, for a terminal.
#pragma once

#include <ostream>

#include "results/source_text.hpp"

namespace warpsweep {

// Both records must be `ok`, and if they ran on a GPU, must have a profile.
void write_side_by_side(std::ostream& out, const Record& a, const Record& b, const KeptSources& kept_sources);

}  // namespace warpsweep
