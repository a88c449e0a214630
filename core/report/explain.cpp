#include "report/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include "model/text.hpp"
#include "report/layout.hpp"

namespace warpsweep {
namespace {

// Less than this share of a case's sectors or wavefronts is an edge effect, not the reason that it is slow.
constexpr double least_telling_waste = 0.02;

bool is_global(const Access& access) { return access.space == MemorySpace::global; }
double cost(const Access& access) {
  return static_cast<double>(is_global(access) ? access.counts.sectors : access.counts.wavefronts);
}

// A request cannot move less than one sector.
double least_cost(const Access& access) {
  const AccessCounts& counts = access.counts;
  if (!is_global(access)) return static_cast<double>(counts.least_wavefronts);
  return std::max(static_cast<double>(counts.bytes) / sector_bytes, static_cast<double>(counts.requests));
}

// "4", "4.7".
std::string figure(double value) { return fmt::format("{:g}", std::round(10 * value) / 10); }
std::string per_request(double total, const Access& access) {
  return figure(total / static_cast<double>(access.counts.requests));
}
std::string bank_ways(const Access& access) { return figure(cost(access) / least_cost(access)); }

std::vector<Column> access_columns(const Record& record, const KeptSources& kept_sources) {
  std::map<std::string, std::vector<std::string>> files;
  const auto line_of = [&](const Access& access) {
    if (!files.contains(access.file)) files[access.file] = source_text(kept_sources, record, access.file).lines;
    const std::vector<std::string>& lines = files[access.file];
    return access.line < 1 || access.line > std::ssize(lines)
               ? ""
               : std::string(trimmed(lines[static_cast<size_t>(access.line - 1)]));
  };
  std::vector<Column> columns{{"line", Align::left, {}},
                              {"access", Align::left, {}},
                              {"requests"},
                              {"sectors/request"},
                              {"efficiency"},
                              {"bank ways"},
                              {"active lanes"},
                              {"source", Align::left, {}}};
  std::string last_place;
  for (const Access& access : record.outcome.accesses) {
    const bool global = is_global(access);
    const std::string place = place_text(access);
    const std::vector<std::string> cells{
        place,
        fmt::format("{} {}", global ? "global" : "shared", access_kind_names.at(static_cast<size_t>(access.kind))),
        (access.is_estimate ? "~" : "") + std::to_string(access.counts.requests),
        global ? per_request(cost(access), access) : "",
        global ? figure(100 * access.counts.efficiency()) + "%" : "",
        global ? "" : bank_ways(access),
        per_request(static_cast<double>(access.counts.lanes), access),
        place == last_place ? "" : line_of(access)};
    for (size_t i = 0; i < cells.size(); ++i) columns[i].cells.push_back(cells[i]);
    last_place = place;
  }
  return columns;
}

}  // namespace

std::vector<CostlyAccess> costly_accesses(const Outcome& outcome) {
  double total = 0;
  for (const Access& access : outcome.accesses) total += cost(access);
  std::vector<CostlyAccess> costly;
  for (const Access& access : outcome.accesses) {
    if (const double waste = cost(access) - least_cost(access); waste > least_telling_waste * total)
      costly.push_back({&access, waste / total});
  }
  std::ranges::stable_sort(costly, std::greater{}, &CostlyAccess::share);
  return costly;
}

const Access* worst_access(const Outcome& outcome) {
  const std::vector<CostlyAccess> costly = costly_accesses(outcome);
  return costly.empty() ? nullptr : costly.front().access;
}

std::string waste_text(const Access& access) {
  const char* verb = std::array{"reads", "writes", "updates"}.at(static_cast<size_t>(access.kind));
  if (!is_global(access))
    return fmt::format("each warp {} shared memory with a {}-way bank conflict", verb, bank_ways(access));
  return fmt::format("each warp {} {} sectors where {} would do", verb, per_request(cost(access), access),
                     per_request(least_cost(access), access));
}

const char* advice_text(const Access& access) {
  return is_global(access) ? "Let neighbouring threads use neighbouring addresses, starting at a multiple of 32 bytes."
                           : "Pad the array's rows, or index it so that a warp's threads fall in different banks.";
}

std::string place_text(const Access& access) {
  return fmt::format("{}:{}", std::filesystem::path(access.file).filename().string(), access.line);
}

std::string explanation_summary(const Outcome& outcome) {
  const Access* worst = worst_access(outcome);
  const std::optional<double> lanes = outcome.metric("active_lanes");
  return (worst == nullptr ? "No access wastes much."
                           : fmt::format("At {}, {}.", place_text(*worst), waste_text(*worst))) +
         (lanes ? fmt::format(" On average {} of a warp's 32 lanes are active.", figure(*lanes)) : "");
}

void write_explanation(std::ostream& out, const Record& record, const KeptSources& kept_sources) {
  const Outcome& outcome = record.outcome;
  out << printable(full_label(record.which)) << '\n';
  if (outcome.status != Status::ok) {
    out << "  " << to_text(outcome.status) << ": " << printable(outcome.message) << '\n';
    return;
  }
  if (!outcome.metric("active_lanes")) {
    out << "  It launches no kernel.\n";
    return;
  }
  out << lay_out(access_columns(record, kept_sources)) << "  " << printable(explanation_summary(outcome)) << '\n';
  if (std::ranges::any_of(outcome.accesses, &Access::is_estimate))
    out << "  A row with ~ is an estimate: it predicts which machine instructions ptxas makes of that access.\n";
  if (outcome.engine == source_engine) out << "  " << source_engine_caveat << '\n';
  for (const std::string& warning : outcome.warnings) out << "  " << printable(warning) << '\n';
}

}  // namespace warpsweep
