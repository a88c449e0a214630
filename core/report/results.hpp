// All that a report of one run is made from.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "report/claims.hpp"
#include "report/ranking.hpp"

namespace warpsweep {

struct Results {
  std::string run;  // Its folder.
  Manifest manifest;
  std::vector<Record> records;
  std::vector<JudgedClaim> claims;
  std::vector<Case> missing;  // Read only where there are claims, or for `compare`.

  [[nodiscard]] Tally tally() const { return tally_of(records, manifest.case_count); }
  [[nodiscard]] bool is_well() const {
    return tally().is_well() && std::ranges::count(claims, Verdict::fails, &JudgedClaim::verdict) == 0;
  }
};

}  // namespace warpsweep
