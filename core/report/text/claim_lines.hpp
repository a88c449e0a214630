// Judged claims, in words.
#pragma once

#include "results/claims.hpp"

namespace warpsweep {

// A line for each of up to `most` of its judgements, the worst first.
std::vector<std::string> claim_grounds(const JudgedClaim& claim, size_t most);
// The verdict and the claim, then those lines.
std::string claim_lines(const JudgedClaim& claim, size_t most);
// "6 claims: 4 hold, 1 not judged, 1 fails".
std::string claims_text(const std::vector<JudgedClaim>& claims);

}  // namespace warpsweep
