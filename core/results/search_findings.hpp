// What the cases that a search tried in one contest show, beside its winner.
#pragma once

#include "results/knob_effects.hpp"
#include "results/results.hpp"

namespace warpsweep {

// A case that was better than all that were proposed before it.
struct Improvement {
  size_t cases = 0;  // Tried, with this one.
  double value = 0;  // The objective's.
};

struct SearchFindings {
  std::string extent;  // "a search tried 200 of 54720 legal cases, among 37748736 combinations"
  size_t tried = 0;
  std::vector<Improvement> improvements;
  std::vector<AxisEffect> effects;
};

// Empty for a run that is no search.
std::optional<SearchFindings> search_findings(const Results& results, const Contest& contest);

}  // namespace warpsweep
