// All that a report of one run is made from.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "results/claims.hpp"
#include "results/ranking.hpp"
#include "results/source_text.hpp"
#include "results/tally.hpp"

namespace warpsweep {

// A run as it was read from its folder. tally() and contests() go through every case at each call, so keep what they
// return. The contests point into `records`.
struct Results {
  std::string run;  // The run's folder.
  Manifest manifest;
  std::shared_ptr<const RecordIndex> records;
  std::vector<JudgedClaim> claims;
  std::optional<SearchOverview> search{};
  KeptSources kept_sources{};

  [[nodiscard]] Tally tally() const { return tally_of(*records, manifest, search); }
  [[nodiscard]] Contests contests() const { return rank(*records, manifest); }
  [[nodiscard]] bool is_well() const {
    return tally().is_well() && std::ranges::count(claims, Verdict::fails, &JudgedClaim::verdict) == 0;
  }
};

}  // namespace warpsweep
