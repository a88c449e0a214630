// What the table, `best` and the page all say about a contest's errors.
#pragma once

#include <string>
#include <vector>

#include "results/ranking.hpp"

namespace warpsweep {

// A sentence each, with no capital or full stop: a case that is far less exact than another, and errors that lean one
// way.
std::vector<std::string> accuracy_remarks(const Contest& contest);

// Why the contest has no winner, if its reference is the odd one out. Otherwise empty.
std::string reference_remark(const Contest& contest);

}  // namespace warpsweep
