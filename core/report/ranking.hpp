// Which cases compete, and who wins.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/record.hpp"
#include "model/statistics.hpp"

namespace warpsweep {

// Endless, for a record with no time.
Estimate time_of(const Record& record);

// Of the leader's clock, that the first ran at. At most 1.
double clock_share(const Record& record, const Record& leader);
// Whether the first could be as quick as the leader on another day: their intervals overlap, or would if it had had
// the leader's clock. `slack` is a further share of the leader's time.
bool may_match(const Record& record, const Record& leader, double slack = 0);

struct Entry {
  const Record* record = nullptr;
  size_t rank = 0;  // 1 for the best and its ties. 0 for a yardstick, or with no time.
};

// The cases of one task, one problem and one device model.
struct Race {
  Problem problem;  // Its `benchmark` is the task.
  std::string device;
  std::vector<Entry> entries;         // The `ok` cases, fastest first.
  std::vector<const Record*> others;  // The rest, in the plan's order.
  size_t models = 1;                  // That the problem's cases ran on, each with a race of its own.
  size_t cards = 1;                   // Of this model, that the ranked cases ran on.
  const Record* baseline = nullptr;   // The fastest case of the first baseline that has a time here.

  size_t finalists = 0;  // Of the playoff that decided it, if one did.

  const Record* winner = nullptr;

  // The fastest case that is no yardstick, and has not lost or missed a playoff. Null if there is none.
  [[nodiscard]] const Record* best() const { return winner; }
  // Of the records that compete, as PlayoffResult has it.
  [[nodiscard]] std::string hash() const;
};

// The races point into `records`.
std::vector<Race> rank(const std::vector<Record>& records, const std::vector<std::string>& baselines = {});

// How a set of cases stands.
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

Tally tally_of(const std::vector<Record>& records, uint64_t planned);
// "48 cases: 46 ok, 1 skipped, 1 missing".
std::string to_text(const Tally& tally);

}  // namespace warpsweep
