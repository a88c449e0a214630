// How a set of cases stands.
#pragma once

#include <array>
#include <string>

#include "model/index.hpp"
#include "model/manifest.hpp"

namespace warpsweep {

struct Tally {
  std::array<uint64_t, status_names.size()> counts{};
  uint64_t missing = 0;
  uint64_t open_searches = 0;  // Problems that will have more cases, where it is not known how many.

  void add(Status status) { ++counts.at(static_cast<size_t>(status)); }
  [[nodiscard]] uint64_t count(Status status) const { return counts.at(static_cast<size_t>(status)); }
  [[nodiscard]] uint64_t faults() const {
    return count(Status::wrong) + count(Status::failed) + count(Status::timeout);
  }
  // Nothing went wrong, and something went right.
  [[nodiscard]] bool is_well() const { return faults() == 0 && count(Status::ok) > 0; }
  [[nodiscard]] bool is_finished() const { return missing == 0 && open_searches == 0; }
  // "3 cases", or "the rest of its search".
  [[nodiscard]] std::string lack() const;
};

Tally tally_of(const RecordIndex& records, const Manifest& manifest, const std::optional<SearchOverview>& search);
// "48 cases: 46 ok, 1 skipped, 1 missing".
std::string to_text(const Tally& tally);

}  // namespace warpsweep
