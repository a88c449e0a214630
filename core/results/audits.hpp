// Which cases an audit is due for, and what the audits so far mean for a contest.
#pragma once

#include "results/ranking.hpp"

namespace warpsweep {

// Marks the unaudited entries of each variant that has had `most_convictions` in a row in the contest.
void bar_unaudited_cases(Contest& contest);

// The cases to audit next: in each contest, each variant's best, unless it has been audited or is barred. Where the
// emulator gives no ranking, a variant's first case serves all contests. With AuditScope::all, every unaudited case.
std::vector<const Summary*> cases_to_audit(const Contests& contests, const Manifest& manifest);

// A sentence for each variant that has barred cases, with no capital or full stop.
std::vector<std::string> barred_remarks(const Contest& contest);

}  // namespace warpsweep
