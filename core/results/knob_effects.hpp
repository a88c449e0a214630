// Which of a contest's knobs make a difference. The variant and the launch shape count as knobs here.
#pragma once

#include "results/ranking.hpp"

namespace warpsweep {

// For each case, its value on one axis, if it has that.
using AxisColumn = std::vector<std::optional<Value>>;

struct KnobTable {
  std::vector<const Summary*> cases;  // The winner, and then other ranked cases in order. Empty with no winner.
  size_t one_in = 1;                  // It holds one in so many of the contest's cases.
  std::vector<std::pair<std::string, AxisColumn>> axes;
};
KnobTable knob_table(const Contest& contest, size_t most_cases = 5000);

struct AxisEffect {
  std::string name;
  double share = 0;  // Of the variance among the ranks of the cases that were tried, that it explains.
  std::string best_value;
  std::optional<double> best_otherwise;  // The objective's best value among cases that differ from the winner in it.
};

// Of the axes that explain more than chance would, the largest first.
std::vector<AxisEffect> knob_effects(const KnobTable& table, const Objective& objective);

}  // namespace warpsweep
