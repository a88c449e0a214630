// What a search found in one contest, besides the winner: how the best value improved, and which knobs mattered.
#pragma once

#include "results/knob_effects.hpp"
#include "results/results.hpp"

namespace warpsweep {

// A case that was better than all that were proposed before it.
struct Improvement {
  size_t cases = 0;  // How many cases had been tried, including this case.
  double value = 0;  // The objective's value for this case.
};

struct SearchFindings {
  std::string extent;  // "a search tried 200 of 54720 legal cases, among 37748736 combinations"
  size_t tried = 0;
  std::vector<Improvement> improvements;
  KnobEffects knobs;
};

// Empty if the run is not a search.
std::optional<SearchFindings> search_findings(const Results& results, const Contest& contest);

}  // namespace warpsweep
