// What the table, `best` and the page all say about a contest's errors and audits.
#pragma once

#include <string>
#include <vector>

#include "results/winners.hpp"

namespace warpsweep {

// A sentence each, with no capital or full stop: a case that is far less exact than another, and errors that lean one
// way.
std::vector<std::string> accuracy_remarks(const Contest& contest);

// A sentence each, with no capital or full stop: that the winner is not audited, or else its notes and the gaps in its
// audit; and the variants whose cases are barred.
std::vector<std::string> audit_remarks(const Contest& contest);

// Why the contest has no winner, if its reference is the odd one out. Otherwise empty.
std::string reference_remark(const Contest& contest);

// "`THREADS` is not tuned: ...", for an idle knob of the contest's winner.
std::string idle_remark(const Contest& contest, const IdleKnob& knob);

}  // namespace warpsweep
