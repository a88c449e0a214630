// How a set of cases stands.
#pragma once

#include <array>
#include <string>

#include "model/index.hpp"

namespace warpsweep {

struct Tally {
  std::array<uint64_t, status_names.size()> counts{};
  uint64_t missing = 0;

  void add(Status status) { ++counts.at(static_cast<size_t>(status)); }
  [[nodiscard]] uint64_t count(Status status) const { return counts.at(static_cast<size_t>(status)); }
  [[nodiscard]] uint64_t faults() const {
    return count(Status::wrong) + count(Status::failed) + count(Status::timeout);
  }
  // Nothing went wrong, and something went right.
  [[nodiscard]] bool is_well() const { return faults() == 0 && count(Status::ok) > 0; }
};

Tally tally_of(const RecordIndex& records, uint64_t planned);
// "48 cases: 46 ok, 1 skipped, 1 missing".
std::string to_text(const Tally& tally);

}  // namespace warpsweep
