// A run as ranked tables, one for each contest, and then its claims.
#pragma once

#include <ostream>

#include "results/results.hpp"

namespace warpsweep {

// `summary` cuts a large run down to the leading cases of its first contests.
enum class Detail { summary, all };

void write_table(std::ostream& out, const Results& results, Detail detail);

}  // namespace warpsweep
