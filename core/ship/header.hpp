// The winners as a C++ header for the user's own build of the source: `warpsweep best --format header`.
#pragma once

#include <ostream>

#include "results/winners.hpp"

namespace warpsweep {

// The header has a namespace for each task. `winners` must not be empty.
void write_best_header(std::ostream& out, const std::vector<Winner>& winners);

}  // namespace warpsweep
