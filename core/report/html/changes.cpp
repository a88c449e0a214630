#include "report/html/changes.hpp"

#include "model/error.hpp"
#include "model/text.hpp"
#include "report/html/case_rows.hpp"
#include "report/text/comparison_words.hpp"

namespace warpsweep::html {
namespace {

// The changes that count come first, the bad before the good. Any other verdict is listed just above the unchanged.
size_t listing_place(Change change) {
  constexpr std::array counting{Change::broken, Change::slower, Change::mended, Change::faster};
  const auto place = static_cast<size_t>(std::ranges::find(counting, change) - counting.begin());
  return change == Change::same ? place + 1 : place;
}

bool is_change_that_counts(const Match* match) { return listing_place(match->change) <= listing_place(Change::faster); }

// In the order of listing, and the largest first within each verdict. If the matches do not all fit, keeps the changes
// that count, and then the largest of the other changes.
std::vector<const Match*> matches_to_show(const RunComparison& comparison) {
  std::vector<const Match*> shown = transformed(comparison.matches, [](const Match& match) { return &match; });
  std::ranges::stable_sort(shown, {}, [](const Match* match) {
    return std::tuple(!is_change_that_counts(match), match->change == Change::same, match->change != Change::broken,
                      -size_of_change(match));
  });
  shown.resize(std::min(shown.size(), most_table_rows));
  std::ranges::stable_sort(shown, {}, [](const Match* match) { return listing_place(match->change); });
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
  const auto add_matches = [&](std::span<const Match* const> matches) {
    for (const Match* match : matches) {
      if (rows.size() < most_table_rows) rows.push_back(match_row(*match, comparison));
    }
  };
  const auto add_unmatched = [&](const char* verdict, const std::vector<const Summary*>& summaries) {
    for (const Summary* summary : summaries) {
      if (rows.size() < most_table_rows)
        rows.push_back({{"verdict", verdict}, {"label", full_label(summary->read().which)}});
    }
  };
  const std::vector<const Match*> shown = matches_to_show(comparison);
  const auto others = std::ranges::partition_point(shown, is_change_that_counts);
  add_matches({shown.begin(), others});
  add_unmatched("not finished", comparison.unfinished);
  add_matches({others, shown.end()});
  add_unmatched("only in the old run", comparison.only_before);
  add_unmatched("only in the new run", comparison.only_after);
  const size_t count = comparison.matches.size() + comparison.unfinished.size() + comparison.only_before.size() +
                       comparison.only_after.size();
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
  for (const std::string key : {"cases", "winners"}) {
    try {
      changes[key] = comparison_data(key == "cases" ? compare_runs(before, after, usual_threshold)
                                                    : compare_winners(before, after, usual_threshold));
    } catch (const UserError& error) {
      changes[key] = {{"refusal", error.what()}};
    }
  }
  return changes;
}

}  // namespace warpsweep::html
