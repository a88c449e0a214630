// Which cases `explain` is asked about.
#pragma once

#include "results/ranking.hpp"
#include "store/run.hpp"

namespace warpsweep {

// One case, or two that stand side by side.
using Subject = std::vector<const Summary*>;

// `words` has none, one or two of these: the start of a case's id, a variant's name, `best` or `baseline`. Beside the
// variant that won, `best` is the best of the other variants.
std::vector<Subject> subjects_of(const Run& run, const RecordIndex& records, const std::vector<std::string>& words);

}  // namespace warpsweep
