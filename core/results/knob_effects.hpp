// Which of a contest's knobs make a difference. The variant and the launch shape count as knobs here.
#pragma once

#include "results/ranking.hpp"

namespace warpsweep {

// Each case's value on one axis: a knob, the variant, the block or the grid. Empty where a case lacks the axis.
using AxisColumn = std::vector<std::optional<Value>>;

// A contest's ranked cases as rows, and their axes as columns. A contest of `most_cases` or more is sampled.
struct KnobTable {
  std::vector<const Summary*> cases;  // The winner, and then other ranked cases in order. Empty with no winner.
  size_t one_in = 1;                  // The table holds one in so many of the contest's cases.
  std::vector<std::pair<std::string, AxisColumn>> axes;
};
KnobTable knob_table(const Contest& contest, size_t most_cases = 5000);

struct AxisEffect {
  std::string name;
  double share = 0;  // The share that this axis explains of the variance in the tried cases' ranks.
  std::string best_value;
  std::optional<double> best_otherwise;  // The objective's best value where this axis differs from the winner's.
};

// The effects of the axes that explain more than chance would, the largest first.
std::vector<AxisEffect> knob_effects(const KnobTable& table, const Objective& objective);

}  // namespace warpsweep
