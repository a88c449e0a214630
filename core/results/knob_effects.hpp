// Which of a contest's knobs make a difference. The variant and the launch shape count as knobs here.
#pragma once

#include "results/ranking.hpp"

namespace warpsweep {

// Each case's value on one axis: a knob, the variant, the block or the grid. Empty where a case lacks the axis.
using AxisColumn = std::vector<std::optional<Value>>;

// A contest's ranked cases as rows, and their axes as columns. A contest of `most_cases` or more is sampled, and the
// sample has each variant's best case.
struct KnobTable {
  using Axes = std::vector<std::pair<std::string, AxisColumn>>;

  std::vector<const Summary*> cases;  // The winner, and then other ranked cases in order. Empty with no winner.
  size_t one_in = 1;                  // The table holds one in so many of the contest's cases.
  Axes axes;                          // The variant is the first.
  Axes unranked_axes;                 // The same for the cases that were tried and have no rank, such as failed cases.
};
KnobTable knob_table(const Contest& contest, size_t most_cases = 5000);

// What a bad choice on one axis costs, when the other axes are chosen as well as the tried cases allow. A knob is
// judged within one variant, so that the knob never gets the credit for a difference between variants.
struct AxisEffect {
  std::string name;
  // Empty if the winner's variant varies this axis. Otherwise the best variant that does, which the rest is about.
  std::string losing_variant;
  std::string best_value;
  // The objective's best result: with `best_value`, with any other value, and with the axis's worst value.
  double best = 0, best_otherwise = 0, best_at_worst = 0;

  [[nodiscard]] double loss() const { return std::abs(best_at_worst - best); }
  // The loss as a ratio above 1. Empty unless both results are positive.
  [[nodiscard]] std::optional<double> loss_ratio() const;
};

struct KnobEffects {
  // The axes that made a clear difference: the winner's and then the other variants', each with the largest loss first.
  std::vector<AxisEffect> effects;
  // Whole sentences. They name every other axis, and each axis on which the winner has the least or largest value
  // tried.
  std::vector<std::string> remarks;
};

// A search or a sample tries each value with different values of the other axes. There, a knob must also explain more
// of the cases' ranks than chance would, and a knob with many numeric values is judged by ranges of them.
KnobEffects knob_effects(const KnobTable& table, const Objective& objective, bool is_search);

}  // namespace warpsweep
