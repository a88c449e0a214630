// A contest's knobs as columns, where there are too many to follow each variant's name.
#pragma once

#include "report/text/layout.hpp"
#include "results/ranking.hpp"

namespace warpsweep {

struct KnobColumns {
  std::vector<Column> columns;  // A column for each knob whose value differs between rows.
  std::string legend;           // Lines that give the constant knobs, and what each short heading stands for.
};

// Empty if every case has few enough knobs to follow its variant's name.
std::optional<KnobColumns> knob_columns(const std::vector<Row>& shown);

}  // namespace warpsweep
