#include "report/search_findings.hpp"

#include <fmt/format.h>

#include <utility>

#include "model/text.hpp"
#include "report/layout.hpp"

namespace warpsweep {
namespace {

constexpr size_t most_improvements_listed = 6;

std::vector<Improvement> improvements_in(const Race& race, const Objective& objective) {
  std::vector<std::pair<uint32_t, double>> tried;
  tried.reserve(race.entries.size() + race.others.size());
  for (const auto& [summary, rank] : race.entries)
    tried.emplace_back(summary->position, rank > 0 ? summary->score : HUGE_VAL);
  for (const Summary* summary : race.others) tried.emplace_back(summary->position, HUGE_VAL);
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

std::optional<SearchFindings> search_findings(const Results& results, const Race& race) {
  const std::optional<Search>& search = results.manifest.search;
  if (!search || !results.search) return {};
  const auto part = results.search->problems.find(race.any_case().problem);
  if (part == results.search->problems.end()) return {};
  const size_t tried = race.entries.size() + race.others.size();
  return SearchFindings{extent_of(tried, part->second, *search), tried, improvements_in(race, search->objective),
                        knob_effects(knob_table(race), search->objective)};
}

std::string findings_text(const SearchFindings& findings, const Objective& objective) {
  const std::vector<Improvement>& all = findings.improvements;
  if (all.empty())
    return fmt::format("\n  No case has `{}`, so the search had nothing to go by.\n", printable(objective.metric));
  std::vector<Column> steps{{"after cases", Align::right, {}},
                            {"best " + objective.metric + " so far", Align::right, {}}};
  const size_t listed = std::min(all.size(), most_improvements_listed);
  for (size_t i = 0; i < listed; ++i) {
    const Improvement& step = all[i * (all.size() - 1) / std::max<size_t>(listed - 1, 1)];
    steps[0].cells.push_back(std::to_string(step.cases));
    steps[1].cells.push_back(metric_text(objective.metric, step.value));
  }
  if (findings.effects.empty())
    return "\n" + lay_out(steps) + "\n  No knob stands out as having mattered, among the cases that were tried.\n";
  std::vector<Column> effects{{"what mattered", Align::left, {}},
                              {"explains", Align::right, {}},
                              {"the winner's", Align::right, {}},
                              {"best with another value", Align::right, {}}};
  for (const auto& [name, share, best_value, best_otherwise] : findings.effects) {
    effects[0].cells.push_back(name);
    effects[1].cells.push_back(fmt::format("{:.0f}%", 100 * share));
    effects[2].cells.push_back(best_value);
    effects[3].cells.push_back(best_otherwise ? metric_text(objective.metric, *best_otherwise) : "");
  }
  return "\n" + lay_out(steps) + "\n" + lay_out(effects);
}

}  // namespace warpsweep
