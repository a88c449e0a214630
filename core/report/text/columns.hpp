// A contest's cases as names and columns.
#pragma once

#include "report/text/layout.hpp"
#include "results/ranking.hpp"

namespace warpsweep {

// The variant and its knobs. The benchmark's name comes first if it differs from the task's.
std::string contender_name(const Record& record);

// Like contender_name(), with the launch shape too.
std::string case_name(const Record& record);

// The columns of a contest's table. New warnings are appended to `warnings`, and the `notes` column gives each
// warning's place in that list.
std::vector<Column> contest_columns(const Contest& contest, const std::vector<Row>& shown, const Objective& objective,
                                    std::vector<std::string>& warnings);

}  // namespace warpsweep
