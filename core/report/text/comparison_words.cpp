#include "report/text/comparison_words.hpp"

#include <fmt/format.h>

#include <set>

#include "model/text.hpp"
#include "report/text/columns.hpp"

namespace warpsweep {
namespace {

constexpr std::array<const char*, 6> change_names{"broken", "slower", "unjudged", "unchanged", "faster", "mended"};

}  // namespace

const char* name_of(Change change, const Objective& objective) {
  if (!objective.is_time() && change == Change::slower) return "worse";
  return !objective.is_time() && change == Change::faster ? "better" : change_names.at(static_cast<size_t>(change));
}

double size_of_change(const Match* match) { return match->ratio ? std::abs(match->ratio->median - 1) : 0; }

std::string result_text(const Summary& summary, std::optional<double> value, const Objective& objective) {
  return value ? objective_text(objective, *value) : std::string(to_text(summary.status));
}

std::string message_of(const Match& match, const Record& after) {
  std::string message = match.remark.empty() ? after.outcome.message : match.remark;
  if (!match.is_by_looser_tolerance) return message;
  return "it passes only by a looser tolerance" + (message.empty() ? "" : "; " + message);
}

std::string label_of(const Match& match, const Record& after, const RunComparison& comparison) {
  std::string label = full_label(after.which);
  const std::string old_winner = comparison.is_of_winners ? case_name(match.before->read()) : case_name(after);
  if (old_winner != case_name(after)) label += " (was " + old_winner + ")";
  if (comparison.earlier_runs.size() > 1) label += ", against " + run_label(comparison.earlier_runs[match.earlier_run]);
  return label;
}

std::vector<std::string> notes_on_runs(const RunComparison& comparison) {
  std::set<std::string> notes;
  for (const Match& match : comparison.matches) {
    const std::string& before = match.before->labels->device;
    const std::string& after = match.after->labels->device;
    if (before != after && !comparison.is_live)
      notes.insert(fmt::format("These are different models: {} in the old run, and {} in the new.", before, after));
  }
  if (const auto count = std::ranges::count_if(comparison.matches, &Match::is_by_looser_tolerance); count > 0) {
    notes.insert(fmt::format("The new run has a looser tolerance, without which {} would be wrong.",
                             counted(static_cast<uint64_t>(count), noun_of(comparison))));
  }
  if (std::ranges::count(comparison.matches, Change::unjudged, &Match::change) > 0)
    notes.insert(
        "A time from a shared GPU holds the other process's work, so it gets no verdict. Run again on an idle GPU.");
  return {notes.begin(), notes.end()};
}

std::string run_label(const Results& results) {
  const std::string commit = results.manifest.commit.short_text();
  return commit.empty() ? results.run : fmt::format("{} ({})", results.run, commit);
}

const char* noun_of(const RunComparison& comparison) { return comparison.is_of_winners ? "problem" : "case"; }

std::string summary_of(const RunComparison& comparison) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < change_names.size(); ++i) {
    if (const auto count = std::ranges::count(comparison.matches, static_cast<Change>(i), &Match::change))
      parts.push_back(fmt::format("{} {}", count, name_of(static_cast<Change>(i), comparison.objective)));
  }
  if (!comparison.unfinished.empty()) parts.push_back(fmt::format("{} not finished", comparison.unfinished.size()));
  return fmt::format("{} in both, {}at a threshold of {:g}%: {}",
                     counted(comparison.matches.size() + comparison.unfinished.size(), noun_of(comparison)),
                     comparison.is_live ? "timed again in turns, " : "", 100 * comparison.threshold, join(parts, ", "));
}

}  // namespace warpsweep
