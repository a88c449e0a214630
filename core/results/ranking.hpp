// Which cases compete, and who wins.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "model/index.hpp"
#include "model/manifest.hpp"

namespace warpsweep {

// Of the leader's clock, that the first ran at. At most 1.
double clock_share(const Summary& summary, const Summary& leader);
// Whether the first could be as quick as the leader on another day: their intervals overlap, or would if it had had
// the leader's clock. `slack` is a further share of the leader's time.
bool may_match(const Summary& summary, const Summary& leader, double slack = 0);

struct Entry {
  const Summary* summary = nullptr;
  size_t rank = 0;  // 1 for the best and its ties. 0 for a yardstick, or with no time.
};

// An entry with its record, to be shown.
struct Row {
  std::shared_ptr<const Record> record;
  size_t rank = 0;
};
std::vector<Row> read_rows(std::span<const Entry> entries);

// The cases of one task, one problem and one device model.
struct Contest {
  std::vector<Entry> entries;          // The `ok` cases, fastest first.
  std::vector<const Summary*> others;  // The rest, in the plan's order.
  // The fastest case that is no yardstick, and has not lost or missed a playoff. Null if there is none.
  const Summary* best = nullptr;
  const Summary* baseline = nullptr;  // The fastest case of the first baseline that has a time here.
  size_t models = 1;                  // That the problem's cases ran on, each with a contest of its own.
  size_t cards = 1;                   // Of this model, that the ranked cases ran on.
  size_t finalists = 0;               // Of the playoff that decided it, if one did.
  bool is_by_time = true;             // Otherwise it is by a search's objective, and "fastest" means best by that.

  // What it is ranked by. Endless, for a case that lacks that.
  [[nodiscard]] double score_of(const Summary& summary) const {
    return is_by_time ? summary.time.median : summary.score;
  }
  [[nodiscard]] const Summary& any_case() const { return entries.empty() ? *others.front() : *entries.front().summary; }
  // It is read from a record. Its `benchmark` is the task.
  [[nodiscard]] Problem problem() const;
  [[nodiscard]] const std::string& device() const { return any_case().labels->device; }
  // How many others share the first rank.
  [[nodiscard]] size_t ties() const;
  // Of the records that compete, as PlayoffResult has it.
  [[nodiscard]] std::string hash() const;
};
using Contests = std::deque<Contest>;

// The contests point into `records`.
Contests rank(const RecordIndex& records, const Manifest& manifest);

}  // namespace warpsweep
