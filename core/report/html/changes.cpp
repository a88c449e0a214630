#include "report/html/changes.hpp"

#include "model/error.hpp"
#include "report/html/case_rows.hpp"
#include "report/text/comparison_words.hpp"

namespace warpsweep::html {
namespace {

// If the matches do not all fit, keeps the changes that count, and then the largest of the other changes.
std::vector<const Match*> matches_to_show(const RunComparison& comparison) {
  std::vector<const Match*> shown;
  shown.reserve(comparison.matches.size());
  for (const Match& match : comparison.matches) shown.push_back(&match);
  std::ranges::stable_sort(shown, {}, [](const Match* match) {
    return std::tuple(match->change == Change::same, match->change != Change::broken, -size_of_change(match));
  });
  shown.resize(std::min(shown.size(), most_table_rows));
  std::ranges::sort(shown, [](const Match* a, const Match* b) { return is_listed_before(*a, *b); });
  return shown;
}

Json match_row(const Match& match, const RunComparison& comparison) {
  const Objective& objective = comparison.objective;
  const Record after = match.after->read();
  Json row{{"verdict", name_of(match.change, objective)},
           {"label", label_of(match, after, comparison)},
           {"old", result_text(*match.before, match.time_before, objective)},
           {"new", result_text(*match.after, match.time_after, objective)},
           {"message", message_of(match, after)}};
  if (match.time_before && match.time_after)
    row.update({{"old_value", short_number(*match.time_before)}, {"new_value", short_number(*match.time_after)}});
  if (const std::optional<Estimate>& ratio = match.ratio)
    row.update({{"ratio", ratio->median}, {"low", short_number(ratio->low)}, {"high", short_number(ratio->high)}});
  return row;
}

Json comparison_data(const RunComparison& comparison) {
  Json rows = Json::array();
  for (const Match* match : matches_to_show(comparison)) rows.push_back(match_row(*match, comparison));
  size_t count = comparison.matches.size();
  for (const auto& [verdict, summaries] : {std::pair{"not finished", &comparison.unfinished},
                                           {"only in the old run", &comparison.only_before},
                                           {"only in the new run", &comparison.only_after}}) {
    count += summaries->size();
    for (const Summary* summary : *summaries) {
      if (rows.size() < most_table_rows)
        rows.push_back({{"verdict", verdict}, {"label", full_label(summary->read().which)}});
    }
  }
  return {{"summary", summary_of(comparison)},
          {"has_regression", comparison.has_regression()},
          {"notes", notes_on_runs(comparison)},
          {"threshold", comparison.threshold},
          {"metric", comparison.objective.metric},
          {"noun", noun_of(comparison)},
          {"count", count},
          {"rows", std::move(rows)}};
}

}  // namespace

Json changes_between(const Results& before, const Results& after) {
  Json changes;
  for (const auto& [key, compare] : {std::pair{"cases", &compare_runs}, {"winners", &compare_winners}}) {
    try {
      changes[key] = comparison_data(compare(before, after, usual_threshold));
    } catch (const UserError& error) {
      changes[key] = {{"refusal", error.what()}};
    }
  }
  return changes;
}

}  // namespace warpsweep::html
