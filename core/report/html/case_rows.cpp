#include "report/html/case_rows.hpp"

#include <unordered_set>

#include "explain/waste.hpp"
#include "model/text.hpp"
#include "report/text/layout.hpp"

namespace warpsweep::html {
namespace {

using Chosen = std::unordered_set<const Summary*>;

Chosen cases_to_list(const Contests& contests) {
  Chosen chosen;
  const auto choose = [&](const Summary* summary, size_t limit = most_table_rows) {
    if (summary != nullptr && chosen.size() < limit) chosen.insert(summary);
  };
  size_t deepest = 0;
  for (const Contest& contest : contests) {
    deepest = std::max(deepest, contest.entries.size());
    for (const Summary* summary : contest.others) {
      if (is_fault(summary->status)) choose(summary, most_table_rows / 2);
    }
  }
  for (const Contest& contest : contests) {
    choose(contest.best);
    choose(contest.baseline);
  }
  for (size_t depth = 0; depth < deepest && chosen.size() < most_table_rows; ++depth) {
    for (const Contest& contest : contests) {
      if (depth < contest.entries.size()) choose(contest.entries[depth].summary);
    }
  }
  for (const Contest& contest : contests) {
    for (const Summary* summary : contest.others) choose(summary);
  }
  return chosen;
}

std::string notes_on(const Outcome& outcome) {
  std::vector<std::string> notes = outcome.cautions();
  if (!outcome.message.empty()) notes.insert(notes.begin(), outcome.message);
  if (const Access* worst = worst_access(outcome)) notes.push_back(place_text(*worst) + ": " + waste_text(*worst));
  return join(notes, "; ");
}

Json row_of(const Contest& contest, size_t contest_number, const Entry& entry, const Objective& objective) {
  const Record record = entry.summary->read();
  Json row{{"problem", contest_number},
           {"label", problem_label(*record.which.problem)},
           {"case", variant_label(record.which)},
           {"id", short_id(record.which)},
           {"device", record.device.name},
           {"rank", entry.rank},
           {"status", to_text(record.outcome.status)},
           {"limit", record.outcome.occupancy_limit},
           {"notes", notes_on(record.outcome)},
           {"metrics", shown_metrics(record.outcome, objective)}};
  for (const auto& [key, other] : {std::pair{"to_best", contest.best}, {"to_baseline", contest.baseline}}) {
    if (other == nullptr || record.outcome.status != Status::ok) continue;
    const double ratio = contest.score_of(*entry.summary) / contest.score_of(*other);
    if (std::isfinite(ratio) && std::isfinite(contest.score_of(*other))) row[key] = short_number(ratio);
  }
  return row;
}

}  // namespace

Json case_rows(const Contests& contests, const Objective& objective) {
  const Chosen chosen = cases_to_list(contests);
  Json faults = Json::array();
  Json rest = Json::array();
  for (size_t number = 0; number < contests.size(); ++number) {
    const Contest& contest = contests[number];
    const auto add = [&](const Entry& entry) {
      if (chosen.contains(entry.summary))
        (is_fault(entry.summary->status) ? faults : rest).push_back(row_of(contest, number, entry, objective));
    };
    for (const Entry& entry : contest.entries) add(entry);
    for (const Summary* summary : contest.others) add({summary});
  }
  faults.insert(faults.end(), rest.begin(), rest.end());
  return faults;
}

}  // namespace warpsweep::html
