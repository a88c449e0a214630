// A contest's cases as names and columns.
#pragma once

#include "report/text/layout.hpp"
#include "results/ranking.hpp"

namespace warpsweep {

// The variant and its knobs, after its benchmark if that is ranked with another.
std::string contender_name(const Record& record);

// The same with its launch shape.
std::string case_name(const Record& record);

// A warning's number in the `notes` column is its place in `warnings`, which gains those that are new.
std::vector<Column> contest_columns(const Contest& contest, const std::vector<Row>& shown, const Objective& objective,
                                    std::vector<std::string>& warnings);

}  // namespace warpsweep
