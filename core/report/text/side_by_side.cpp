#include "report/text/side_by_side.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "explain/bound.hpp"
#include "explain/gap.hpp"
#include "explain/waste.hpp"
#include "model/index.hpp"
#include "model/text.hpp"
#include "report/text/cost_tables.hpp"
#include "report/text/layout.hpp"

namespace warpsweep {
namespace {

constexpr size_t most_differing_lines = 5;
// A line is listed only if its two costs differ by more than this share of the costlier case's total.
constexpr double least_telling_difference = 0.02;

using Figures = std::vector<std::pair<std::string, std::string>>;

Figures figures_of(const Outcome& outcome, const std::vector<UnitShare>& units_shown) {
  Figures figures;
  if (outcome.profile) {
    figures = {{"time", time_text(outcome.metric("time").value_or(0))},
               {"bound by", std::string(to_text(bound_of(outcome)))},
               {"occupancy", whole_percent(outcome.profile->occupancy)},
               {"registers", outcome.metric("registers") ? count_text(*outcome.metric("registers")) : ""}};
    const std::vector<UnitShare> units = unit_shares(outcome);
    for (const UnitShare& shown : units_shown) {
      const auto unit = std::ranges::find(units, shown.label, &UnitShare::label);
      figures.emplace_back(shown.label + ", of its peak", unit == units.end() ? "" : whole_percent(unit->share));
    }
  }
  LineCost sum;
  for (const LineCost& line : line_costs(outcome)) {
    sum.instructions += line.instructions;
    sum.sectors += line.sectors;
    sum.wavefronts += line.wavefronts;
  }
  if (outcome.profile) figures.emplace_back("instructions", std::to_string(sum.instructions));
  figures.emplace_back("sectors", fmt::format("{:.0f}", sum.sectors));
  figures.emplace_back("wavefronts", fmt::format("{:.0f}", sum.wavefronts));
  return figures;
}

// The two busiest units of each case.
std::vector<UnitShare> units_to_show(const Outcome& a, const Outcome& b) {
  std::vector<UnitShare> shown;
  for (const Outcome* outcome : {&a, &b}) {
    const std::vector<UnitShare> units = outcome->profile ? unit_shares(*outcome) : std::vector<UnitShare>{};
    for (size_t i = 0; i < std::min<size_t>(units.size(), 2); ++i) {
      if (std::ranges::count(shown, units[i].label, &UnitShare::label) == 0) shown.push_back(units[i]);
    }
  }
  return shown;
}

std::string lay_out_figures(const Outcome& a, const Outcome& b) {
  const std::vector<UnitShare> units = units_to_show(a, b);
  std::vector<Column> columns{{"", Align::left, {}}, {"A"}, {"B"}};
  for (const auto& [name, value] : figures_of(a, units)) {
    columns[0].cells.push_back(name);
    columns[1].cells.push_back(value);
  }
  for (const auto& figure : figures_of(b, units)) columns[2].cells.push_back(figure.second);
  return lay_out(columns);
}

double amount_at(const CostRow& row) { return row.cost.sectors + row.cost.wavefronts; }

using RowPair = std::array<CostRow, 2>;

// The source lines whose sectors and wavefronts differ most between the two cases, the largest difference first.
std::vector<RowPair> differing_lines(const Record& a, const Record& b) {
  std::map<std::pair<std::string, int>, RowPair> by_place;
  std::array<double, 2> totals{};
  for (const size_t side : {0U, 1U}) {
    for (LineCost& cost : line_costs((side == 0 ? a : b).outcome)) {
      const LineCost none{cost.file, cost.line};
      CostRow& row = by_place.try_emplace({cost.file, cost.line}, RowPair{{{"A", &a, none}, {"B", &b, none}}})
                         .first->second.at(side);
      row.cost = std::move(cost);
      totals.at(side) += amount_at(row);
    }
  }
  const auto difference = [](const RowPair& pair) { return std::abs(amount_at(pair[0]) - amount_at(pair[1])); };
  std::vector<RowPair> pairs;
  for (const auto& line : by_place) {
    if (difference(line.second) > least_telling_difference * std::max(totals[0], totals[1]))
      pairs.push_back(line.second);
  }
  std::ranges::stable_sort(pairs, std::greater{}, difference);
  pairs.resize(std::min(pairs.size(), most_differing_lines));
  return pairs;
}

// "24 µs more issuing instructions, 3 µs less ...". A part of under a fiftieth of the gap is left out.
std::string parts_text(const Gap& gap, double seconds) {
  std::vector<std::string> parts;
  for (const auto& [part, words] : {std::pair{gap.issuing, "issuing instructions"},
                                    {gap.idle, "in idle issue slots"},
                                    {gap.uneven, "with multiprocessors empty"},
                                    {gap.outside, "outside its kernels"}}) {
    if (std::abs(part) > seconds / 50)
      parts.push_back(fmt::format("{} {} {}", time_text(std::abs(part)), part > 0 ? "more" : "less", words));
  }
  return join(parts, ", ");
}

void write_gap(std::ostream& out, const Record& a, const Record& b, const KeptSources& kept_sources) {
  const bool is_a_slower = time_of(a).median > time_of(b).median;
  const Record& slower = is_a_slower ? a : b;
  const Record& quicker = is_a_slower ? b : a;
  if (time_of(slower).low <= time_of(quicker).high) {
    out << "  Their times are the same, within their intervals.\n";
    return;
  }
  const double seconds = time_of(slower).median - time_of(quicker).median;
  const Gap gap = account_of_gap(slower.outcome, quicker.outcome);
  const char* side = is_a_slower ? "A" : "B";
  out << fmt::format("  {} takes {} longer: {}.\n\n", side, time_text(seconds), parts_text(gap, seconds));
  std::vector<Column> columns{{""}, {"", Align::left, {}}, {"", Align::left, {}}};
  std::vector<CostRow> rows;
  for (const auto& [part, cause, lines] : gap.causes) {
    add_row(columns, {time_text(part), places_text(lines), cause.text});
    if (!cause.advice.empty()) add_row(columns, {"", "", cause.advice});
    for (const LineCost& line : lines) {
      const auto is_same = [&](const CostRow& row) { return row.cost.file == line.file && row.cost.line == line.line; };
      if (std::ranges::none_of(rows, is_same)) rows.push_back({side, &slower, line});
    }
  }
  if (!gap.causes.empty()) out << lay_out(columns);
  if (!rows.empty()) out << '\n' << lay_out_costs(rows, kept_sources);
}

}  // namespace

void write_side_by_side(std::ostream& out, const Record& a, const Record& b, const KeptSources& kept_sources) {
  out << fmt::format("A: {}\nB: {}\n", printable(full_label(a.which)), printable(full_label(b.which)))
      << lay_out_figures(a.outcome, b.outcome) << '\n';
  if (a.outcome.profile && b.outcome.profile) return write_gap(out, a, b, kept_sources);
  std::vector<CostRow> rows;
  for (const RowPair& pair : differing_lines(a, b)) rows.insert(rows.end(), pair.begin(), pair.end());
  if (rows.empty()) {
    out << "  No line differs by much.\n";
    return;
  }
  out << fmt::format("  They differ most at {}.\n", printable(place_text(rows[0].cost.file, rows[0].cost.line)))
      << lay_out_costs(rows, kept_sources) << '\n'
      << lay_out_causes(rows);
}

}  // namespace warpsweep
