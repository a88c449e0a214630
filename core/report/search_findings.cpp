#include "report/search_findings.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "model/text.hpp"
#include "report/effects.hpp"
#include "report/layout.hpp"

namespace warpsweep {
namespace {

constexpr size_t most_cases_fitted = 5000;
constexpr size_t most_levels = 8;
constexpr size_t most_improvements_listed = 6;

// For each case, its value on one axis, if it has that.
using AxisColumn = std::vector<std::optional<Value>>;

std::vector<Improvement> improvements_in(const Race& race, const Objective& objective) {
  std::vector<std::pair<uint32_t, double>> tried;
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

// An axis with many numbers is cut into ranges of about as many cases each.
Levels levels_of(const AxisColumn& column) {
  std::map<std::optional<Value>, size_t> levels;
  for (const std::optional<Value>& value : column) ++levels[value];
  const bool has_many = levels.size() > most_levels;
  size_t next = most_levels;
  size_t before = 0;
  for (auto& [value, count_then_level] : levels) {
    const bool is_in_range = has_many && value && !std::holds_alternative<std::string>(*value);
    before += std::exchange(count_then_level, is_in_range ? before * most_levels / column.size() : next++);
  }
  Levels all;
  for (const std::optional<Value>& value : column) all.push_back(levels.at(value));
  return all;
}

// A shape of one side is a number.
Value shape_value(const std::string& text) {
  const bool is_number = text.size() < 18 && !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
  return is_number ? Value(static_cast<int64_t>(std::stoll(text))) : Value(text);
}

// The variant comes first, so that it gets the credit before a knob that only one variant has.
std::vector<std::pair<std::string, AxisColumn>> axes_of(const std::vector<const Summary*>& cases) {
  std::vector<std::pair<std::string, AxisColumn>> axes;
  for (size_t i = 0; i < cases.size(); ++i) {
    const auto set = [&](const std::string& name, const Value& value) {
      const auto found = std::ranges::find(axes, name, &std::pair<std::string, AxisColumn>::first);
      (found != axes.end() ? *found : axes.emplace_back(name, AxisColumn(cases.size()))).second[i] = value;
    };
    const Case which = cases[i]->read().which;
    set("variant", which.variant);
    for (const Setting& knob : which.knobs) set(short_name(knob.name), knob.value);
    if (!which.launch) continue;
    set("block", shape_value(which.launch->block));
    set("grid", shape_value(which.launch->grid));
  }
  return axes;
}

std::vector<AxisEffect> effects_in(const Race& race, const Objective& objective) {
  if (race.best == nullptr) return {};
  std::vector<const Summary*> cases{race.best};
  const size_t one_in = race.entries.size() / most_cases_fitted + 1;
  for (size_t i = 0; i < race.entries.size(); i += one_in) {
    const auto& [summary, rank] = race.entries[i];
    if (rank > 0 && summary != race.best) cases.push_back(summary);
  }
  std::vector<double> ranks;
  for (size_t i = 0; i < cases.size(); ++i)
    ranks.push_back(i > 0 && cases[i]->score == cases[i - 1]->score ? ranks.back() : static_cast<double>(i));
  const std::vector<std::pair<std::string, AxisColumn>> axes = axes_of(cases);
  std::vector<Levels> factors;
  factors.reserve(axes.size());
  for (const auto& axis : axes) factors.push_back(levels_of(axis.second));
  const std::vector<double> shares = explained_shares(factors, ranks);

  std::vector<AxisEffect> effects;
  for (size_t i = 0; i < axes.size(); ++i) {
    const AxisColumn& values = axes[i].second;
    if (shares[i] <= 0) continue;
    AxisEffect& effect =
        effects.emplace_back(AxisEffect{axes[i].first, shares[i], to_text(values.front().value_or("-")), {}});
    const auto other =
        std::ranges::find_if(values, [&](const auto& value) { return value && value != values.front(); });
    if (other != values.end())
      effect.best_otherwise = objective.value_of(cases[static_cast<size_t>(other - values.begin())]->score);
  }
  std::ranges::stable_sort(effects, std::greater{}, &AxisEffect::share);
  return effects;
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
                        effects_in(race, search->objective)};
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
