// What is left to do in a run.
#pragma once

#include <vector>

#include "store/records.hpp"

namespace warpsweep {

// One attempt at one case.
struct PendingCase {
  uint64_t position = 0;  // In the plan.
  uint64_t id = 0;
  int64_t attempt = 1;
  uint64_t problem = 0;  // The same for the cases of one problem.
};
// In the plan's order.
using PendingCases = std::vector<PendingCase>;

// For each case with no record, or whose status is one of `retry`. A case that an audit has convicted is not tried
// again, since its code is the same and only luck could clear it.
PendingCases pending_cases(const Run& run, const std::vector<Status>& retry);

// A line for each case, which starts with the number of the shard that it is in.
std::string pending_text(const std::vector<PendingCases>& shards);
// Throws if the file is damaged, or has none for the shard.
PendingCases read_pending(const std::filesystem::path& file, uint64_t shard, bool may_be_none = false);

AttemptStatuses statuses_of(const Run& run, const PendingCases& pending);
// Those that have no record of their attempt, or of a later one.
PendingCases still_open(const Run& run, PendingCases pending);

}  // namespace warpsweep
