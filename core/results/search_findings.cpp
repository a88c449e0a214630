#include "results/search_findings.hpp"

#include <fmt/format.h>

#include <utility>

#include "model/text.hpp"
#include "results/phrases.hpp"

namespace warpsweep {
namespace {

std::vector<Improvement> improvements_in(const Contest& contest, const Objective& objective) {
  std::vector<std::pair<uint32_t, double>> tried;
  tried.reserve(contest.entries.size() + contest.others.size());
  for (const auto& [summary, rank, is_barred] : contest.entries)
    tried.emplace_back(summary->position, rank > 0 ? summary->score : HUGE_VAL);
  for (const Summary* summary : contest.others) tried.emplace_back(summary->position, HUGE_VAL);
  std::ranges::sort(tried);
  std::vector<Improvement> improvements;
  double best = HUGE_VAL;
  for (size_t i = 0; i < tried.size(); ++i) {
    if (tried[i].second >= best) continue;
    best = tried[i].second;
    improvements.push_back({i + 1, objective.value_of(best)});
  }
  return improvements;
}

std::string extent_of(size_t tried, const SearchOverview::Part& part, const Search& search) {
  const SpaceSize& size = part.size;
  return fmt::format(
      "{} search{} tried {} of {} legal cases{}", search.strategy == Strategy::random ? "a random" : "a",
      part.is_closed ? "" : " that is not finished has", tried, legal_text(size),
      size.legal < size.combinations ? ", among " + count_text(size.combinations) + " combinations" : "");
}

}  // namespace

std::optional<SearchFindings> search_findings(const Results& results, const Contest& contest) {
  const std::optional<Search>& search = results.manifest.search;
  if (!search || !results.search) return {};
  const auto part = results.search->problems.find(contest.any_case().problem);
  if (part == results.search->problems.end()) return {};
  const size_t tried = contest.entries.size() + contest.others.size();
  return SearchFindings{extent_of(tried, part->second, *search), tried, improvements_in(contest, search->objective),
                        knob_effects(knob_table(contest), search->objective, true)};
}

}  // namespace warpsweep
