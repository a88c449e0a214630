// What was checked of a contest's winner, in words for the page.
#pragma once

#include "results/ranking.hpp"

namespace warpsweep::html {

// Each function gives sentences with no capital or full stop.

// How far the winner's results lie from the right answer, and then the contest's accuracy_remarks().
std::vector<std::string> accuracy_findings(const Contest& contest);
// The passes of the audit that the winner came through, and then the contest's audit_remarks().
std::vector<std::string> audit_findings(const Contest& contest);

}  // namespace warpsweep::html
