#include "results/knob_effects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "model/text.hpp"
#include "results/effects.hpp"

namespace warpsweep {
namespace {

constexpr size_t most_levels = 8;
constexpr double least_clear_ratio = 1.01;

// With `may_group`, an axis with many numeric values is cut into ranges that hold about equal numbers of cases.
Levels levels_of(const AxisColumn& column, bool may_group) {
  std::map<std::optional<Value>, size_t> levels;
  for (const std::optional<Value>& value : column) ++levels[value];
  const bool has_many = may_group && levels.size() > most_levels;
  size_t next = most_levels;
  size_t before = 0;
  for (auto& [value, count_then_level] : levels) {
    const bool is_in_range = has_many && value && !is_word(*value);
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

KnobTable::Axes axes_of(const std::vector<const Summary*>& cases) {
  KnobTable::Axes axes;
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

std::set<Value> values_in(const AxisColumn& column) {
  std::set<Value> values;
  for (const std::optional<Value>& value : column) {
    if (value) values.insert(*value);
  }
  return values;
}

// The rows of one variant, in their order, with only the axes that vary among those rows.
KnobTable rows_of_variant(const KnobTable& table, const Value& variant) {
  const AxisColumn& variants = table.axes.front().second;
  const auto own_rows = [&]<class Cell>(const std::vector<Cell>& column) {
    std::vector<Cell> own;
    for (size_t i = 0; i < column.size(); ++i) {
      if (variants[i] == variant) own.push_back(column[i]);
    }
    return own;
  };
  KnobTable part{.cases = own_rows(table.cases)};
  for (const auto& [name, column] : table.axes) {
    if (AxisColumn own = own_rows(column); own.front() && values_in(own).size() > 1)
      part.axes.emplace_back(name, std::move(own));
  }
  return part;
}

// For each axis, the share that it explains of the variance in the cases' ranks.
std::vector<double> shares_of_ranks(const KnobTable& table) {
  const auto& cases = table.cases;
  std::vector<double> ranks;
  ranks.reserve(cases.size());
  for (size_t i = 0; i < cases.size(); ++i)
    ranks.push_back(i > 0 && cases[i]->score == cases[i - 1]->score ? ranks.back() : static_cast<double>(i));
  const std::vector<Levels> factors =
      transformed(table.axes, [](const auto& axis) { return levels_of(axis.second, true); });
  return explained_shares(factors, ranks);
}

// The effect of an axis that varies among `cases`, which are in order of rank. Empty if the loss is within the noise.
std::optional<AxisEffect> effect_of(const std::string& name, const AxisColumn& column,
                                    const std::vector<const Summary*>& cases, const Objective& objective,
                                    bool may_group) {
  const Levels levels = levels_of(column, may_group);
  const auto other = std::ranges::find_if(column, [&](const auto& value) { return value != column.front(); });
  const Summary* runner_up = cases[static_cast<size_t>(other - column.begin())];
  const Summary* worst = runner_up;
  std::set<size_t> seen;
  for (size_t i = 0; i < cases.size(); ++i) {
    if (seen.insert(levels[i]).second && cases[i]->score > worst->score) worst = cases[i];
  }
  const Summary* best = cases.front();
  AxisEffect effect{name,
                    "",
                    to_text(*column.front()),
                    objective.value_of(best->score),
                    objective.value_of(runner_up->score),
                    objective.value_of(worst->score)};
  const bool is_noise = worst->score <= best->score || effect.loss_ratio().value_or(HUGE_VAL) < least_clear_ratio ||
                        (objective.is_time() && may_match(*worst, *best));
  return is_noise ? std::nullopt : std::optional(std::move(effect));
}

// Says so, if the winner has the least or the largest of the numbers that its variant tried on this axis. `ranked` is
// the axis's column for that variant. A value that failed was tried too, and a switch of two values has no range.
std::optional<std::string> edge_remark(const std::string& name, const AxisColumn& ranked, const KnobTable& table) {
  std::set<Value> tried = values_in(ranked);
  for (const auto& [unranked_name, column] : table.unranked_axes) {
    for (size_t i = 0; unranked_name == name && i < column.size(); ++i) {
      if (column[i] && table.unranked_axes.front().second[i] == table.axes.front().second.front())
        tried.insert(*column[i]);
    }
  }
  const Value& winners = *ranked.front();
  const auto is_like_winners = [&](const Value& value) { return value.index() == winners.index(); };
  if (tried.size() < 3 || is_word(winners) || !std::ranges::all_of(tried, is_like_winners)) return {};
  if (winners != *tried.begin() && winners != *tried.rbegin()) return {};
  const bool is_least = winners == *tried.begin();
  return fmt::format("The winner's {}={} is at the edge of the range tried: a {} value may be better still.", name,
                     to_text(winners), is_least ? "smaller" : "larger");
}

// Names the axes that have no effect to show. `varied` holds the axes that some variant varies.
void remark_on_other_axes(KnobEffects& found, const KnobTable& table, const std::set<std::string>& varied) {
  std::vector<std::string> unclear, fixed;
  for (const auto& [name, column] : table.axes) {
    if (std::ranges::count(found.effects, name, &AxisEffect::name) > 0) continue;
    const bool is_knob = name != "variant" && name != "block" && name != "grid";
    if (varied.contains(name)) {
      unclear.push_back(name);
    } else if (is_knob || values_in(column).size() > 1) {
      fixed.push_back(name);
    }
  }
  if (!unclear.empty()) found.remarks.push_back(fmt::format("No clear effect: {}.", join(unclear, ", ")));
  if (!fixed.empty())
    found.remarks.push_back(fmt::format("Not varied among any variant's ranked cases: {}.", join(fixed, ", ")));
  if (table.one_in > 1) found.remarks.push_back(fmt::format("This is drawn from one case in {}.", table.one_in));
}

}  // namespace

std::optional<double> AxisEffect::loss_ratio() const {
  const auto [low, high] = std::minmax(best, best_at_worst);
  return low > 0 ? std::optional(high / low) : std::nullopt;
}

KnobTable knob_table(const Contest& contest, size_t most_cases) {
  if (contest.best == nullptr) return {};
  KnobTable table{.cases = {contest.best}, .one_in = contest.entries.size() / most_cases + 1};
  std::set<std::string_view> variants;
  std::vector<const Summary*> unranked;
  for (size_t i = 0; i < contest.entries.size(); ++i) {
    const auto& [summary, rank, is_barred] = contest.entries[i];
    const bool leads_variant = rank > 0 && variants.insert(summary->labels->variant).second;
    if (summary != contest.best && (leads_variant || i % table.one_in == 0))
      (rank > 0 ? table.cases : unranked).push_back(summary);
  }
  for (size_t i = 0; i < contest.others.size(); i += contest.others.size() / most_cases + 1)
    unranked.push_back(contest.others[i]);
  table.axes = axes_of(table.cases);
  table.unranked_axes = axes_of(unranked);
  return table;
}

KnobEffects knob_effects(const KnobTable& table, const Objective& objective, bool is_search) {
  if (table.cases.empty()) return {};
  const bool is_partial = is_search || table.one_in > 1;
  const auto& [variant_axis, variants] = table.axes.front();
  KnobEffects found;
  std::set<std::string> varied;
  if (values_in(variants).size() > 1) {
    varied.insert(variant_axis);
    if (auto effect = effect_of(variant_axis, variants, table.cases, objective, false))
      found.effects.push_back(std::move(*effect));
  }
  std::set<Value> seen;
  for (const std::optional<Value>& variant : variants) {
    if (!seen.insert(*variant).second) continue;
    const bool has_won = variant == variants.front();
    const KnobTable part = rows_of_variant(table, *variant);
    const bool may_be_chance = is_partial && part.axes.size() > 1;
    const std::vector<double> shares = may_be_chance ? shares_of_ranks(part) : std::vector<double>{};
    for (size_t i = 0; i < part.axes.size(); ++i) {
      const auto& [name, column] = part.axes[i];
      if (!varied.insert(name).second) continue;
      std::optional<AxisEffect> effect = effect_of(name, column, part.cases, objective, is_partial);
      if (!effect) continue;
      if (!has_won) {
        effect->losing_variant = to_text(*variant);
      } else if (auto remark = edge_remark(name, column, table)) {
        found.remarks.push_back(std::move(*remark));
      }
      if (!may_be_chance || shares[i] > 0) found.effects.push_back(std::move(*effect));
    }
  }
  std::ranges::stable_sort(found.effects, {}, [](const AxisEffect& effect) {
    return std::pair(!effect.losing_variant.empty(), -effect.loss());
  });
  remark_on_other_axes(found, table, varied);
  return found;
}

}  // namespace warpsweep
