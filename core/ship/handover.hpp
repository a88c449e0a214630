// Readies a run's winners for the user's own build.
#pragma once

#include "results/winners.hpp"
#include "store/run.hpp"

namespace warpsweep {

// The winners, with their flags. A winner loses each idle macro that the source can do without: one whose default, or
// whose absence, was among the values tried. They point into `run` and `contests`.
std::vector<Winner> winners_to_hand_over(const Run& run, const Contests& contests);

}  // namespace warpsweep
