// A contest's knobs as columns, where there are too many to follow each variant's name.
#pragma once

#include "report/text/layout.hpp"
#include "results/ranking.hpp"

namespace warpsweep {

struct KnobColumns {
  std::vector<Column> columns;  // Of the knobs whose values differ.
  std::string legend;           // Lines that give the rest, and what a shortened heading stands for.
};

// Empty if each case's knobs are few.
std::optional<KnobColumns> knob_columns(const std::vector<Row>& shown);

}  // namespace warpsweep
