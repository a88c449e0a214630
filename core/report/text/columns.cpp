#include "report/text/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "explain/waste.hpp"
#include "model/statistics.hpp"
#include "model/text.hpp"
#include "report/text/knob_columns.hpp"
#include "results/accuracy.hpp"
#include "results/peaks.hpp"

namespace warpsweep {
namespace {

std::string fine_percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }
std::string whole(double value) { return fmt::format("{:.0f}", value); }
std::string giga(double value) { return fmt::format("{:.{}f}", value / 1e9, value < 1e10 ? 2 : value < 1e11 ? 1 : 0); }

std::string bar(double fraction) {
  constexpr long length = 10;
  const long filled = std::lround(std::clamp(fraction, 0.0, 1.0) * length);
  std::string text = fmt::format("{:>4} ", whole_percent(fraction));
  for (long i = 0; i < length; ++i) text += i < filled ? "█" : "·";
  return text;
}

// The occupancy, and what keeps the kernel from filling the GPU: a resource, or a grid of less than one wave.
std::string occupancy(const Outcome& outcome) {
  const std::optional<double> fraction = outcome.metric("occupancy");
  if (!fraction) return "";
  const double waves = outcome.metric("waves").value_or(1);
  if (waves < 1) return fmt::format("{:>4} (grid)", whole_percent(*fraction * waves));
  return fmt::format("{:>4}{}", whole_percent(*fraction), *fraction < 1 ? " (" + outcome.occupancy_limit + ")" : "");
}

std::string note_numbers(const Outcome& outcome, std::vector<std::string>& warnings) {
  std::string numbers;
  for (const std::string& warning : outcome.cautions()) {
    if (!contains(warnings, warning)) warnings.push_back(warning);
    numbers += fmt::format("[{}]", std::ranges::find(warnings, warning) - warnings.begin() + 1);
  }
  return numbers;
}

// The case's share of the peak for arithmetic, over its share of the peak for memory. Above 1, arithmetic is the bound.
// With no known peak, it takes a usual one for f32.
double relative_intensity(const Record& record, const std::optional<FlopPeak>& peak) {
  constexpr double flops_per_sm_clock = 2 * 128;
  const double peak_flops = peak ? peak->rate : flops_per_sm_clock * record.device.sms * record.device.peak_sm_clock;
  const double memory_share = record.outcome.metric("peak_fraction").value_or(0);
  if (peak_flops == 0) return 0;
  return memory_share > 0 ? record.outcome.metric("flop_rate").value_or(0) / peak_flops / memory_share : HUGE_VAL;
}
constexpr double least_arithmetic_intensity = 0.25;
constexpr double most_memory_intensity = 4;

std::string variant_name(const Record& record) {
  const Case& which = record.which;
  return same_name(which.problem->benchmark, record.task) ? which.variant
                                                          : which.problem->benchmark + " " + which.variant;
}

}  // namespace

std::string contender_name(const Record& record) {
  const Settings& knobs = record.which.knobs;
  return variant_name(record) + (knobs.empty() ? "" : " " + to_text(knobs));
}

std::string case_name(const Record& record) {
  const std::string& benchmark = record.which.problem->benchmark;
  return (same_name(benchmark, record.task) ? "" : benchmark + " ") + variant_label(record.which);
}

std::vector<Column> contest_columns(const Contest& contest, const std::vector<Row>& shown, const Objective& objective,
                                    std::vector<std::string>& warnings) {
  std::vector<Column> columns;
  const auto add = [&](const std::string& heading, Align align, const std::function<std::string(const Row&)>& cell) {
    Column& column = columns.emplace_back(Column{heading, align, {}});
    for (const Row& row : shown) column.cells.push_back(cell(row));
  };
  const auto add_outcome = [&](const std::string& heading, Align align,
                               const std::function<std::string(const Outcome&)>& cell) {
    add(heading, align, [&](const Row& row) { return cell(row.record->outcome); });
  };
  const auto add_metric = [&](const std::string& heading, const std::string& name,
                              const std::function<std::string(double)>& cell) {
    add_outcome(heading, Align::right,
                [&](const Outcome& outcome) { return outcome.metric(name) ? cell(*outcome.metric(name)) : ""; });
  };
  const auto any_has = [&](std::string_view name) {
    return std::ranges::any_of(shown, [&](const Row& row) { return row.record->outcome.metric(name) > 0.0; });
  };

  add(contest.best != nullptr ? "rank" : "", Align::right, [](const Row& row) {
    return row.record->role == Role::yardstick ? "-" : row.rank > 0 ? std::to_string(row.rank) : "";
  });
  const std::optional<KnobColumns> knobs = knob_columns(shown);
  add("variant", Align::left,
      [&](const Row& row) { return knobs ? variant_name(*row.record) : contender_name(*row.record); });
  if (knobs) columns.insert(columns.end(), knobs->columns.begin(), knobs->columns.end());
  add_outcome("block", Align::right,
              [](const Outcome& outcome) { return outcome.block ? to_text(*outcome.block) : ""; });
  add_outcome("grid", Align::right, [](const Outcome& outcome) { return outcome.grid ? to_text(*outcome.grid) : ""; });
  if (!contest.is_by_time && objective.metric != "time")
    add_metric(objective.metric, objective.metric, [&](double value) { return metric_text(objective.metric, value); });
  add_metric("time", "time", time_text);
  add("±", Align::right, [](const Row& row) {
    return row.record->outcome.metric("time") ? fine_percent(time_of(*row.record).precision()) : "";
  });
  add_metric("alone", events_time_metric, time_text);
  add_metric("by timer", unranked_time_metric, time_text);
  if (contest.baseline != nullptr) {
    add_metric("speedup", "time",
               [&](double time) { return fmt::format("{:.2f}x", contest.baseline->time.median / time); });
  } else if (const Summary* best = contest.best) {
    add_metric("vs best", "time", [&](double time) { return fmt::format("{:.2f}x", time / best->time.median); });
  }
  double flop_rate = 0;
  for (const Row& row : shown) flop_rate = std::max(flop_rate, row.record->outcome.metric("flop_rate").value_or(0));
  const Record* first = shown.empty() ? nullptr : shown.front().record.get();
  const auto peak = first != nullptr ? flop_peak(first->device, first->outcome.flop_type, flop_rate) : std::nullopt;
  const double intensity = first != nullptr ? relative_intensity(*first, peak) : 0;
  if (!any_has("bandwidth") || intensity >= least_arithmetic_intensity) {
    const bool is_tera = flop_rate >= 1e12;
    add_metric(is_tera ? "TFLOP/s" : "GFLOP/s", "flop_rate",
               [&](double rate) { return giga(is_tera ? rate / 1e3 : rate); });
    if (peak)
      add_metric(fmt::format("of {} peak", peak->type), "flop_rate",
                 [&](double rate) { return whole_percent(rate / peak->rate); });
  }
  add_metric("GB/s", "bandwidth", giga);
  if (intensity < most_memory_intensity) add_metric("of peak        ", "peak_fraction", bar);
  if (!any_has("bandwidth")) add_metric("Gitems/s", "item_rate", giga);
  add_metric("mJ", joules_metric, [](double joules) { return fmt::format("{:.4g}", 1e3 * joules); });
  add_metric("W", watts_metric, whole);
  add_metric("load eff.", "load_efficiency", fine_percent);
  add_metric("store eff.", "store_efficiency", fine_percent);
  add_metric("conflicts", "bank_conflicts", whole);
  add_metric("lanes", "active_lanes", [](double lanes) { return fmt::format("{:.1f}", lanes); });
  // A default tolerance widens when it must, so only a stated one is worth a column, where an error comes near it.
  const auto is_near_its_tolerance = [](const Row& row) {
    const Outcome& outcome = row.record->outcome;
    const auto is_default = [](const Accuracy& one) { return one.tolerance.empty(); };
    return outcome.metric(worst_error_metric) > 0.5 &&
           (outcome.accuracy.empty() || !std::ranges::all_of(outcome.accuracy, is_default));
  };
  if (std::ranges::any_of(shown, is_near_its_tolerance)) add_metric("of tolerance", worst_error_metric, whole_percent);
  if (error_gap_in(contest) || !leaning_cases_in(contest).empty())
    add_metric("mean error", mean_error_metric, [](double error) { return fmt::format("{:.2g}", error); });
  std::set<std::string> own_metrics;
  for (const Row& row : shown) {
    for (const auto& [name, value] : row.record->outcome.metrics) {
      if (find_runner_metric(name) == nullptr && name != objective.metric) own_metrics.insert(name);
    }
  }
  for (const std::string& name : own_metrics)
    add_metric(name, name, [](double value) { return fmt::format("{:.5g}", value); });
  add_outcome("occupancy", Align::left, occupancy);
  add_metric("regs", "registers", whole);
  if (any_has("local_bytes")) add_metric("local B", "local_bytes", whole);
  add("case", Align::left, [](const Row& row) { return short_id(row.record->which); });
  add_outcome("notes", Align::left, [&](const Outcome& outcome) { return note_numbers(outcome, warnings); });
  add_outcome("most waste", Align::left, [](const Outcome& outcome) {
    const Access* worst = worst_access(outcome);
    return worst != nullptr ? waste_text(*worst) : "";
  });
  return columns;
}

}  // namespace warpsweep
