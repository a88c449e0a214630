// Judged claims, for a terminal.
#pragma once

#include "report/claims.hpp"

namespace warpsweep {

// The verdict and the claim, then up to `most` of its judgements, the worst first.
std::string claim_lines(const JudgedClaim& claim, size_t most);
// "6 claims: 4 hold, 1 not judged, 1 fails".
std::string claims_text(const std::vector<JudgedClaim>& claims);

}  // namespace warpsweep
