// Each problem's winner, for people and for their programs.
#pragma once

#include <ostream>

#include "results/winners.hpp"

namespace warpsweep {

void write_best_table(std::ostream& out, const std::vector<Winner>& winners);
void write_best_json(std::ostream& out, const std::vector<Winner>& winners);
// One line for a compiler. Where the winners differ, each has a line that ends with a comment.
void write_best_flags(std::ostream& out, const std::vector<Winner>& winners);
// C++ with a namespace for each task, which docs/kernels.md describes.
// A line of --set options for each winner, which plan it alone.
void write_best_settings(std::ostream& out, const std::vector<Winner>& winners);
void write_best_header(std::ostream& out, const std::vector<Winner>& winners);

}  // namespace warpsweep
