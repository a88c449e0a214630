// Groups a run's cases into contests, and ranks the cases of each contest.
#pragma once

#include <algorithm>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "model/index.hpp"
#include "model/manifest.hpp"

namespace warpsweep {

// The SM clock that a case ran at, as a share of the leader's. At most 1, and 1 if either clock is unknown.
double clock_share(const Summary& summary, const Summary& leader);
// Whether a case could be as fast as the leader on another day: their intervals overlap, or would if the case had run
// at the leader's clock. `slack` allows a further share of the leader's time.
bool may_match(const Summary& summary, const Summary& leader, double slack = 0);

struct Entry {
  const Summary* summary = nullptr;
  size_t rank = 0;         // 1 for the best case and its ties. 0 for a yardstick, or a case with no time or score.
  bool is_barred = false;  // It is unaudited, and too many of its variant's cases have been convicted. Its rank is 0.
};

// An Entry whose whole record has been read, to be shown in a table.
struct Row {
  std::shared_ptr<const Record> record;
  size_t rank = 0;
};
std::vector<Row> read_rows(std::span<const Entry> entries);

// The cases that are ranked together: those of one task, one problem and one GPU model. Times from different models
// are never ranked together, so one problem may have several contests. A contest always has at least one case.
struct Contest {
  std::vector<Entry> entries;          // The `ok` cases, fastest first.
  std::vector<const Summary*> others;  // The rest, in the plan's order.
  // The winner: the fastest case that ranks first in the playoff, or with no playoff, the fastest that is no yardstick.
  // Null if no case is ranked.
  const Summary* best = nullptr;
  const Summary* outright = nullptr;  // The winner that `narrow_winner` has set aside. Null if it has not.
  const Summary* baseline = nullptr;  // The fastest case of the first baseline that has a time here.
  size_t models = 1;                  // How many GPU models ran this problem. Each has its own contest.
  size_t cards = 1;                   // How many cards of this model timed the cases.
  size_t finalists = 0;               // How many cases were in the deciding playoff. 0 with no playoff.
  // If not 0, so many cases of the reference variant agree with each other and not with the reference. No case is then
  // ranked, since the `ok` ones may be the faulty ones.
  size_t against_reference = 0;
  bool is_by_time = true;  // If false, a search's objective ranks the cases: "fastest" means best.

  // The value that ranks a case, the lowest being best. Infinite if the case lacks that value.
  [[nodiscard]] double score_of(const Summary& summary) const {
    return is_by_time ? summary.time.median : summary.score;
  }
  [[nodiscard]] const Summary& any_case() const { return entries.empty() ? *others.front() : *entries.front().summary; }
  // The first case that matches, or null. The `ok` cases are tried first, from the fastest.
  template <class Matches>
  [[nodiscard]] const Summary* first_case(const Matches& matches) const {
    for (const Entry& entry : entries) {
      if (matches(*entry.summary)) return entry.summary;
    }
    const auto other = std::ranges::find_if(others, [&](const Summary* summary) { return matches(*summary); });
    return other == others.end() ? nullptr : *other;
  }
  // Reads a record to find the problem. The result's `benchmark` field holds the task's name.
  [[nodiscard]] Problem problem() const;
  [[nodiscard]] const std::string& device() const { return any_case().labels->device; }
  // How many cases tie with the winner. None do, once the outright winner has been set aside.
  [[nodiscard]] size_t ties() const;
  // A hash of the competing cases' ids and attempts. A stored PlayoffResult counts only while it has this hash.
  [[nodiscard]] std::string hash() const;
};
using Contests = std::deque<Contest>;

// The contests point into `records`.
Contests rank(const RecordIndex& records, const Manifest& manifest);

// The share by which a case's score is worse than that of the contest's winner: 0.05 for a time that is 5% longer.
double loss_against_winner(const Contest& contest, const Summary& summary);

using CaseFilter = std::function<bool(const Summary&)>;
// Makes the best ranked case that the filter allows the contest's winner. If there is no such case, nothing wins.
void narrow_winner(Contest& contest, const CaseFilter& allows);
// The filter for --variant, which allows every case if the name is empty. Throws a UserError if none of the runs has
// the variant.
CaseFilter only_variant(const std::string& name, const std::vector<const Manifest*>& runs);

}  // namespace warpsweep
