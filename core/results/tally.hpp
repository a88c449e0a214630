// Counts of cases by status.
#pragma once

#include <array>
#include <string>

#include "model/index.hpp"
#include "model/manifest.hpp"

namespace warpsweep {

// How many cases ended with each status, and how many are planned but have no record yet (`missing`). It tells
// whether a run is finished, and whether it went well.
struct Tally {
  std::array<uint64_t, status_names.size()> counts{};
  uint64_t missing = 0;
  uint64_t open_searches = 0;  // Problems whose search will add an unknown number of cases.

  void add(Status status) { ++counts.at(static_cast<size_t>(status)); }
  [[nodiscard]] uint64_t count(Status status) const { return counts.at(static_cast<size_t>(status)); }
  [[nodiscard]] uint64_t faults() const {
    return count(Status::wrong) + count(Status::failed) + count(Status::timeout);
  }
  // No case is a fault, and at least one case is `ok`.
  [[nodiscard]] bool is_well() const { return faults() == 0 && count(Status::ok) > 0; }
  [[nodiscard]] bool is_finished() const { return missing == 0 && open_searches == 0; }
  // What an unfinished run lacks: "3 cases", or "the rest of its search".
  [[nodiscard]] std::string lack() const;
};

Tally tally_of(const RecordIndex& records, const Manifest& manifest, const std::optional<SearchOverview>& search);
// "48 cases: 46 ok, 1 skipped, 1 missing".
std::string to_text(const Tally& tally);

}  // namespace warpsweep
