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
// A table of each source line's causes, with their advice.
std::string lay_out_causes(const std::vector<CostRow>& rows);
// A row for each access that the emulator counted.
std::string lay_out_accesses(const Record& record, const KeptSources& kept_sources);

// The line's part of the case's time, in proportion to its share of the stalls. 0 on the emulator.
double seconds_at(const CostRow& row);

}  // namespace warpsweep
