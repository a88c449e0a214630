// Readies chosen winners for the user's own build.
#pragma once

#include "results/winners.hpp"
#include "ship/choices.hpp"

namespace warpsweep {

// The choice's winner, with its flags. The winner loses each idle macro that the source can do without: one whose
// default, or whose absence, was among the values tried. The result points into the choice's run.
Winner winner_to_hand_over(const Choice& choice);

// The winners for the problem that assignments such as "n=3000" name, for each task and GPU model that has such
// parameters. They are those of all swept problems that match, or else the nearest problem's, worked out for the new
// problem. Throws a UserError if the assignments leave the problem open, or if no kernel suits it.
std::vector<Winner> winners_at(const Choices& choices, const std::vector<std::string>& assignments);

// A sentence each, with no capital or full stop, on the kernels that may not be right for problems that were not swept.
std::vector<std::string> doubts_about_other_problems(const Choices& choices);

}  // namespace warpsweep
