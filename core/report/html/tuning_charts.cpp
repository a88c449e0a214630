#include <fmt/format.h>

#include <map>

#include "report/html/charts.hpp"
#include "report/text/columns.hpp"

namespace warpsweep::html {
namespace {

constexpr size_t fewest_tuned_cases = 4;
constexpr size_t most_energy_points = 2000;

// Whether some variant ran with more than one set of knobs.
bool sweeps_knobs(const Contest& contest) {
  std::map<std::pair<std::string, std::string>, uint64_t> first_contenders;
  return std::ranges::any_of(contest.entries, [&](const Entry& entry) {
    const Summary& one = *entry.summary;
    const auto key = std::pair(one.labels->benchmark, one.labels->variant);
    return first_contenders.try_emplace(key, one.contender).first->second != one.contender;
  });
}

Json progress_chart(const SearchFindings& findings) {
  Json chart{{"kind", "improvements"}, {"title", "The best so far"}, {"tried", findings.tried}};
  for (const auto& [cases, value] : findings.improvements) {
    chart["cases"].push_back(cases);
    chart["values"].push_back(value);
  }
  return chart;
}

Json effects_chart(const KnobEffects& knobs, bool is_search) {
  Json chart{
      {"kind", "effects"}, {"title", "Which knobs mattered"}, {"effects", Json::array()}, {"notes", knobs.remarks}};
  if (is_search) chart["notes"].push_back("This is among the cases that were tried, which crowd round the best.");
  for (const AxisEffect& effect : knobs.effects) {
    Json& bar = chart["effects"].emplace_back(Json{{"name", effect.name},
                                                   {"losing_variant", effect.losing_variant},
                                                   {"best", effect.best_value},
                                                   {"otherwise", short_number(effect.best_otherwise)},
                                                   {"loss", short_number(effect.loss())}});
    if (const std::optional<double> ratio = effect.loss_ratio()) bar["ratio"] = short_number(*ratio);
  }
  return chart;
}

// An axis's distinct `values` in order, and for each case the index of its value, or null.
Json axis_data(const std::string& name, const AxisColumn& column) {
  std::map<Value, size_t> numbers;
  for (const std::optional<Value>& value : column) {
    if (value) numbers.try_emplace(*value);
  }
  Json axis{{"name", name}, {"values", Json::array()}};
  for (auto& [value, number] : numbers) {
    number = axis["values"].size();
    axis["values"].push_back(to_text(value));
  }
  for (const std::optional<Value>& value : column) axis["cases"].push_back(value ? Json(numbers.at(*value)) : Json());
  return axis;
}

// Adds the data from which the page draws a heat map of any two axes. The first case in the data is the winner.
void add_knob_pairs(Json& charts, const KnobTable& table, const Objective& objective) {
  Json chart{{"kind", "pairs"}, {"title", "Two knobs together"}};
  for (const auto& [name, column] : table.axes) {
    if (Json axis = axis_data(name, column); axis["values"].size() > 1) chart["axes"].push_back(std::move(axis));
  }
  if (chart["axes"].size() < 2) return;
  for (const Summary* summary : table.cases)
    chart["values"].push_back(short_number(objective.value_of(summary->score)));
  if (table.one_in > 1) chart["notes"] = {fmt::format("It is drawn from one case in {}.", table.one_in)};
  charts.push_back(std::move(chart));
}

void add_energy_chart(Json& charts, const Contest& contest, size_t room) {
  if (contest.best == nullptr) return;
  Json chart{{"kind", "energy"}, {"title", "Time against energy"}};
  const size_t count = std::min({contest.entries.size(), room, most_energy_points});
  for (const auto& [summary, rank, is_barred] : std::span(contest.entries).first(count)) {
    const Record record = summary->read();
    const std::optional<double> joules = record.outcome.metric(joules_metric);
    if (!joules || !summary->has_time()) continue;
    chart["points"].push_back(coloured_as(*summary, {{"label", case_name(record)},
                                                     {"time", short_number(summary->time.median)},
                                                     {"joules", short_number(*joules)}}));
  }
  if (count < contest.entries.size())
    chart["notes"] = {fmt::format("These are the best {} of {} cases.", count, contest.entries.size())};
  if (chart["points"].size() > 1) charts.push_back(std::move(chart));
}

}  // namespace

Json tuning_charts(const Contest& contest, const Objective& objective, const std::optional<SearchFindings>& findings,
                   const ContestAllowance& allowance) {
  Json charts = Json::array();
  if (findings && !findings->improvements.empty()) charts.push_back(progress_chart(*findings));
  if (contest.entries.size() >= fewest_tuned_cases && (findings || sweeps_knobs(contest))) {
    const KnobTable table = knob_table(contest, allowance.tuning_cases);
    if (!table.cases.empty())
      charts.push_back(
          effects_chart(findings ? findings->knobs : knob_effects(table, objective, false), findings.has_value()));
    add_knob_pairs(charts, table, objective);
  }
  add_energy_chart(charts, contest, allowance.tuning_cases);
  return charts;
}

}  // namespace warpsweep::html
