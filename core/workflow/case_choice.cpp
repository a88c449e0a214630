#include "workflow/case_choice.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "workflow/profiling.hpp"
#include "workflow/stored_runs.hpp"

namespace warpsweep {
namespace {

bool starts_an_id(const Run& run, const std::string& word) {
  bool starts = false;
  run.for_each_case_id([&](uint64_t id, uint64_t /*position*/) { starts |= to_hex(id).starts_with(word); });
  return starts;
}

// A CASE operand of `explain`. The start of an id chooses one case. `best`, `baseline` or a variant's name chooses a
// case in each contest; for a variant, its fastest.
class CaseChoice {
 public:
  // Throws a UserError if `word` chooses no case.
  CaseChoice(const Run& run, const Contests& contests, std::string word);

  // Null if the contest has no such case.
  [[nodiscard]] const Summary* in(const Contest& contest) const;
  // Null unless the word was the start of an id.
  [[nodiscard]] const Summary* single() const { return single_; }
  [[nodiscard]] bool means_best() const { return same_name(word_, "best"); }

 private:
  std::string word_;
  const Summary* single_ = nullptr;
};

CaseChoice::CaseChoice(const Run& run, const Contests& contests, std::string word) : word_(std::move(word)) {
  // A variant's name, such as `add`, may also be the start of an id. The name wins.
  if (std::ranges::any_of(contests, [&](const Contest& contest) { return in(contest) != nullptr; })) return;
  if (starts_an_id(run, lower(word_))) {
    const uint64_t id = find_case(run, word_).id;
    for (auto contest = contests.begin(); contest != contests.end() && single_ == nullptr; ++contest)
      single_ = contest->first_case([&](const Summary& summary) { return summary.id == id; });
    return;
  }
  if (same_name(word_, "best") || same_name(word_, "baseline")) {
    const bool is_emulated = run.manifest().device_kind == DeviceKind::emulator;
    throw UserError(fmt::format("no problem of this run has a {} case{}; give a variant's name, or a case's id",
                                lower(word_), is_emulated ? ", since the emulator gives no times" : ""));
  }
  throw UserError(fmt::format("the run has no case `{}`; give `best`, `baseline`, a variant's name, or an id from `{}`",
                              word_, command_text("report", run.folder(), {"--all"})));
}

const Summary* CaseChoice::in(const Contest& contest) const {
  if (single_ != nullptr) return contest.first_case([&](const Summary& summary) { return &summary == single_; });
  const auto is_named = [&](const Summary& summary) { return same_name(summary.labels->variant, word_); };
  if (const Summary* named = contest.first_case(is_named)) return named;
  if (means_best()) return contest.best;
  return same_name(word_, "baseline") ? contest.baseline : nullptr;
}

std::vector<Subject> pairs_chosen(const Contests& contests, const CaseChoice& a, const CaseChoice& b) {
  if (a.single() != nullptr && b.single() != nullptr) return {{a.single(), b.single()}};
  std::vector<Subject> pairs;
  for (const Contest& contest : contests) {
    const Summary *first = a.in(contest), *second = b.in(contest);
    // Where `best` is the very case that the other word names, it means the best case of any other variant.
    if (first != nullptr && first == second && (a.means_best() || b.means_best())) {
      Contest rest = contest;
      narrow_winner(rest, [&](const Summary& one) { return one.labels->variant != first->labels->variant; });
      (a.means_best() ? first : second) = rest.best;
    }
    if (first != nullptr && second != nullptr) pairs.push_back({first, second});
  }
  if (pairs.empty()) throw UserError("no problem has two such cases; give two ids to set any two side by side");
  return pairs;
}

}  // namespace

// With no words, a GPU run gives only its winners and baselines, since it has too many cases to profile them all.
std::vector<Subject> subjects_of(const Run& run, const RecordIndex& records, const std::vector<std::string>& words) {
  const Contests contests = rank(records, run.manifest());
  if (words.size() == 2) return pairs_chosen(contests, {run, contests, words[0]}, {run, contests, words[1]});
  std::vector<Subject> subjects;
  if (words.size() == 1) {
    const CaseChoice choice(run, contests, words[0]);
    for (const Contest& contest : contests) {
      if (const Summary* summary = choice.in(contest)) subjects.push_back({summary});
    }
    return subjects;
  }
  if (run.manifest().device_kind == DeviceKind::cuda) {
    for (const Summary* summary : leading_cases(contests)) subjects.push_back({summary});
  }
  if (!subjects.empty()) return subjects;
  for (const Summary& summary : records.summaries()) subjects.push_back({&summary});
  return subjects;
}

}  // namespace warpsweep
