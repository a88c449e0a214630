// Source lines and their costs, laid out for a terminal.
#pragma once

#include "explain/line_costs.hpp"
#include "results/source_text.hpp"

namespace warpsweep {

struct CostRow {
  std::string side;  // "A" or "B" where two cases are shown, and otherwise nothing.
  const Record* record = nullptr;
  LineCost cost;
};

// A table with each source line's figures and text.
std::string lay_out_costs(const std::vector<CostRow>& rows, const KeptSources& kept_sources);
// A table of the lines' causes, with their advice. A cause that several lines have is given once.
std::string lay_out_causes(const std::vector<CostRow>& rows);
// A row for each access that the emulator counted.
std::string lay_out_accesses(const Record& record, const KeptSources& kept_sources);

// "tile.cu:5, 6, 9".
std::string places_text(const std::vector<LineCost>& lines);

}  // namespace warpsweep
