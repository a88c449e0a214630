// A comparison for a terminal, a pull request or a script.
#pragma once

#include <ostream>

#include "report/text/table.hpp"
#include "results/comparison.hpp"

namespace warpsweep {

// Detail::summary lists the changes that count, and the largest of the other changes.
void write_comparison(std::ostream& out, const RunComparison& comparison, Detail detail);
void write_comparison_markdown(std::ostream& out, const RunComparison& comparison, Detail detail);
// A line for every case of either run.
void write_comparison_jsonl(std::ostream& out, const RunComparison& comparison);

}  // namespace warpsweep
