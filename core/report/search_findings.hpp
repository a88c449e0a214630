// What the cases that a search tried in one race show, beside its winner.
#pragma once

#include "report/results.hpp"

namespace warpsweep {

// A case that was better than all that were proposed before it.
struct Improvement {
  size_t cases = 0;  // Tried, with this one.
  double value = 0;  // The objective's.
};

// A knob, the launch shape or the variant.
struct AxisEffect {
  std::string name;
  double share = 0;  // Of the variance among the ranks of the cases that were tried, that it explains.
  std::string best_value;
  std::optional<double> best_otherwise;  // The objective's best value among cases that differ from the winner in it.
};

struct SearchFindings {
  std::string extent;  // "a search tried 200 of 54720 legal cases, among 37748736 combinations"
  size_t tried = 0;
  std::vector<Improvement> improvements;
  std::vector<AxisEffect> effects;  // Of the axes that explain more than chance would, the largest first.
};

// Empty for a run that is no search.
std::optional<SearchFindings> search_findings(const Results& results, const Race& race);

// For a terminal, with each line indented.
std::string findings_text(const SearchFindings& findings, const Objective& objective);

}  // namespace warpsweep
