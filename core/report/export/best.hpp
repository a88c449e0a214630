// The output formats of `warpsweep best`, which gives each problem's winner. `winners` must not be empty.
#pragma once

#include <ostream>

#include "results/winners.hpp"

namespace warpsweep {

// A line for each thing about the winners' problems that should give a user pause.
std::vector<std::string> remarks_on(const std::vector<Winner>& winners);

void write_best_table(std::ostream& out, const std::vector<Winner>& winners);
void write_best_json(std::ostream& out, const std::vector<Winner>& winners);
// One line of -D flags for a compiler. If the winners' flags differ, each winner has a line that ends with a comment.
void write_best_flags(std::ostream& out, const std::vector<Winner>& winners);
// For each winner, a line of the --set options that plan that case alone.
void write_best_settings(std::ostream& out, const std::vector<Winner>& winners);

}  // namespace warpsweep
