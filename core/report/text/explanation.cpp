#include "report/text/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "explain/bound.hpp"
#include "explain/waste.hpp"
#include "model/text.hpp"
#include "model/upgrades.hpp"
#include "report/text/cost_tables.hpp"
#include "report/text/layout.hpp"

namespace warpsweep {
namespace {

constexpr size_t most_units_named = 4;

bool launches_kernels(const Outcome& outcome) {
  return outcome.profile ? outcome.profile->busiest_sm_seconds > 0 : outcome.metric("active_lanes").has_value();
}

std::string indented(const std::string& sentences) {
  return sentences.empty() ? "" : "  " + printable(sentences) + '\n';
}

void write_profile(std::ostream& out, const Record& record, const KeptSources& kept_sources) {
  const Outcome& outcome = record.outcome;
  std::vector<std::string> units;
  for (const UnitShare& unit : unit_shares(outcome)) {
    if (units.size() < most_units_named) units.push_back(unit.label + " " + whole_percent(unit.share));
  }
  out << indented(bound_text(outcome))
      << indented(fmt::format("It takes {}, at {} occupancy. Of their peaks: {}.",
                              time_text(outcome.metric("time").value_or(0)), whole_percent(outcome.profile->occupancy),
                              join(units, ", ")));
  std::vector<CostRow> rows;
  for (LineCost& cost : costly_lines(outcome)) rows.push_back({"", &record, std::move(cost)});
  if (!rows.empty()) out << '\n' << lay_out_costs(rows, kept_sources) << '\n' << lay_out_causes(rows);
  out << indented(explanation_caveat(outcome));
}

void write_counts(std::ostream& out, const Record& record, const KeptSources& kept_sources) {
  const Outcome& outcome = record.outcome;
  out << lay_out_accesses(record, kept_sources) << indented(explanation_summary(outcome));
  if (std::ranges::any_of(outcome.accesses, &Access::is_estimate))
    out << indented("A row with ~ is an estimate: it predicts which machine instructions ptxas makes of that access.");
  out << indented(explanation_caveat(outcome));
}

}  // namespace

std::string explanation_summary(const Outcome& outcome) {
  if (outcome.profile) return launches_kernels(outcome) ? bound_text(outcome) : "It launches no kernel.";
  const Access* worst = worst_access(outcome);
  const std::optional<double> lanes = outcome.metric("active_lanes");
  return (worst == nullptr ? "No access wastes much."
                           : fmt::format("At {}, {}.", place_text(*worst), waste_text(*worst))) +
         (lanes ? fmt::format(" On average {} of a warp's 32 lanes are active.", one_decimal(*lanes)) : "");
}

std::string explanation_caveat(const Outcome& outcome) {
  if (counts_source_as_written(outcome))
    return "These count the source as written. A new run counts it as it was compiled.";
  if (!outcome.profile) return "";
  if (std::ranges::all_of(outcome.profile->lines, [](const LineProfile& line) { return line.stalls.empty(); }))
    return "The profiler took no sample of where its warps wait.";
  if (std::ranges::count(costly_lines(outcome), 0, &LineCost::line) > 0)
    return "Code with no source line is named as a whole: nvcc's own routines, and kernels built without -lineinfo.";
  return "";
}

void write_explanation(std::ostream& out, const Record& record, const KeptSources& kept_sources) {
  const Outcome& outcome = record.outcome;
  out << printable(full_label(record.which)) << '\n';
  if (outcome.status != Status::ok) {
    out << indented(fmt::format("{}: {}", to_text(outcome.status), outcome.message));
  } else if (!launches_kernels(outcome)) {
    out << indented("It launches no kernel.");
  } else {
    (outcome.profile ? write_profile : write_counts)(out, record, kept_sources);
    for (const std::string& warning : outcome.cautions()) out << indented(warning);
  }
}

}  // namespace warpsweep
