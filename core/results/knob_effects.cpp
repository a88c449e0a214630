#include "results/knob_effects.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "results/effects.hpp"

namespace warpsweep {
namespace {

constexpr size_t most_levels = 8;

// An axis with many numeric values is cut into ranges that hold about equal numbers of cases.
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

// A one-dimensional shape, such as "256", becomes a number, so that it sorts and falls into ranges as numbers do.
Value shape_value(const std::string& text) {
  const bool is_number = text.size() < 18 && !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
  return is_number ? Value(static_cast<int64_t>(std::stoll(text))) : Value(text);
}

// The variant is the first axis, so that it gets the credit ahead of a knob that only one variant has.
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

}  // namespace

KnobTable knob_table(const Contest& contest, size_t most_cases) {
  if (contest.best == nullptr) return {};
  KnobTable table{{contest.best}, contest.entries.size() / most_cases + 1, {}};
  for (size_t i = 0; i < contest.entries.size(); i += table.one_in) {
    const auto& [summary, rank, is_barred] = contest.entries[i];
    if (rank > 0 && summary != contest.best) table.cases.push_back(summary);
  }
  table.axes = axes_of(table.cases);
  return table;
}

std::vector<AxisEffect> knob_effects(const KnobTable& table, const Objective& objective) {
  const auto& cases = table.cases;
  const auto& axes = table.axes;
  std::vector<double> ranks;
  ranks.reserve(cases.size());
  for (size_t i = 0; i < cases.size(); ++i)
    ranks.push_back(i > 0 && cases[i]->score == cases[i - 1]->score ? ranks.back() : static_cast<double>(i));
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

}  // namespace warpsweep
