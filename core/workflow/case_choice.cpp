#include "workflow/case_choice.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "workflow/profiling.hpp"
#include "workflow/stored_runs.hpp"

namespace warpsweep {
namespace {

// The `ok` cases come first, from the fastest.
const Summary* first_case_in(const Race& race, const std::function<bool(const Summary&)>& matches) {
  for (const Entry& entry : race.entries) {
    if (matches(*entry.summary)) return entry.summary;
  }
  const auto other = std::ranges::find_if(race.others, [&](const Summary* summary) { return matches(*summary); });
  return other == race.others.end() ? nullptr : *other;
}

bool starts_an_id(const Run& run, const std::string& word) {
  bool starts = false;
  run.for_each_case_id([&](uint64_t id, uint64_t /*position*/) { starts |= to_hex(id).starts_with(word); });
  return starts;
}

// The start of one case's id; or else, for each problem, `best`, `baseline`, or a variant's name for its fastest case.
class CaseChoice {
 public:
  // Throws a UserError if it chooses nothing.
  CaseChoice(const Run& run, const Races& races, std::string word);

  // Null if the race has no such case.
  [[nodiscard]] const Summary* in(const Race& race) const;
  // Null unless it was given by its id.
  [[nodiscard]] const Summary* single() const { return single_; }

 private:
  std::string word_;
  const Summary* single_ = nullptr;
};

CaseChoice::CaseChoice(const Run& run, const Races& races, std::string word) : word_(std::move(word)) {
  // A variant's name, such as `add`, may also be the start of an id.
  if (std::ranges::any_of(races, [&](const Race& race) { return in(race) != nullptr; })) return;
  if (starts_an_id(run, lower(word_))) {
    const uint64_t id = find_case(run, word_).id;
    for (auto race = races.begin(); race != races.end() && single_ == nullptr; ++race)
      single_ = first_case_in(*race, [&](const Summary& summary) { return summary.id == id; });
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

const Summary* CaseChoice::in(const Race& race) const {
  if (single_ != nullptr) return first_case_in(race, [&](const Summary& summary) { return &summary == single_; });
  const auto is_named = [&](const Summary& summary) { return same_name(summary.labels->variant, word_); };
  if (const Summary* named = first_case_in(race, is_named)) return named;
  if (same_name(word_, "best")) return race.best;
  return same_name(word_, "baseline") ? race.baseline : nullptr;
}

std::vector<Subject> pairs_chosen(const Races& races, const CaseChoice& a, const CaseChoice& b) {
  if (a.single() != nullptr && b.single() != nullptr) return {{a.single(), b.single()}};
  std::vector<Subject> pairs;
  for (const Race& race : races) {
    if (a.in(race) != nullptr && b.in(race) != nullptr) pairs.push_back({a.in(race), b.in(race)});
  }
  if (pairs.empty()) throw UserError("no problem has both those cases; give two ids to set any two side by side");
  return pairs;
}

}  // namespace

// With no CASE, a GPU's run has too many to profile them all.
std::vector<Subject> subjects_of(const Run& run, const RecordIndex& records, const std::vector<std::string>& words) {
  const Races races = rank(records, run.manifest());
  if (words.size() == 2) return pairs_chosen(races, {run, races, words[0]}, {run, races, words[1]});
  std::vector<Subject> subjects;
  if (words.size() == 1) {
    const CaseChoice choice(run, races, words[0]);
    for (const Race& race : races) {
      if (const Summary* summary = choice.in(race)) subjects.push_back({summary});
    }
    return subjects;
  }
  if (run.manifest().device_kind == DeviceKind::cuda) {
    for (const Summary* summary : leading_cases(races)) subjects.push_back({summary});
  }
  if (!subjects.empty()) return subjects;
  for (const Summary& summary : records.summaries()) subjects.push_back({&summary});
  return subjects;
}

}  // namespace warpsweep
