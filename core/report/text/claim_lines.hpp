// Judged claims, in words.
#pragma once

#include "results/claims.hpp"

namespace warpsweep {

// A line for each of the claim's worst `most` judgements, and a count of the rest.
std::vector<std::string> claim_grounds(const JudgedClaim& claim, size_t most);
// The verdict and the claim's text, followed by the lines of claim_grounds().
std::string claim_lines(const JudgedClaim& claim, size_t most);
// "6 claims: 4 hold, 1 not judged, 1 fails".
std::string claims_text(const std::vector<JudgedClaim>& claims);

}  // namespace warpsweep
