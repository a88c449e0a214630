// Where two cases of one run differ, for a terminal.
#pragma once

#include <ostream>

#include "results/source_text.hpp"

namespace warpsweep {

// Both must be `ok`, and on a GPU have a profile.
void write_side_by_side(std::ostream& out, const Record& a, const Record& b, const KeptSources& kept_sources);

}  // namespace warpsweep
