// What the records' errors say: which cases are less exact, and whether the reference can be believed.
#pragma once

#include "results/ranking.hpp"

namespace warpsweep {

// Two `ok` cases of a contest, of which the first has a far larger error in one buffer.
struct ErrorGap {
  Record less_exact, more_exact;
  Accuracy larger, smaller;
};
// Sets the winner against the most exact case, or failing that, the least exact case. Empty if neither gap is wide.
std::optional<ErrorGap> error_gap_in(const Contest& contest);

// The best case of each of a few variants whose errors lean one way. The winner's variant comes first.
std::vector<Record> leaning_cases_in(const Contest& contest);

// How many cases of the reference variant are wrong, and agree with each other, if those far outnumber the cases that
// agree with the reference and no other variant sides with the reference. Otherwise 0.
size_t cases_against_reference(const Contest& contest, const Manifest& manifest);

// Whether `after` is `ok` under another tolerance than `before` had, and has errors that `before` did not allow.
bool passes_only_by_looser_tolerance(const Outcome& before, const Outcome& after);

}  // namespace warpsweep
