#include "report/text/cost_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "explain/waste.hpp"
#include "model/text.hpp"
#include "report/text/layout.hpp"

namespace warpsweep {
namespace {

// Fills a table's `source` column, reading each file once. A cell is empty if the row above is for the same line.
class SourceColumn {
 public:
  explicit SourceColumn(const KeptSources& kept_sources) : kept_sources_(&kept_sources) {}

  std::string cell(const Record& record, const std::string& file, int line) {
    if (std::exchange(last_, {file, line}) == std::pair{file, line}) return "";
    if (!files_.contains(file)) files_[file] = source_text(*kept_sources_, record, file).lines;
    const std::vector<std::string>& lines = files_[file];
    return line < 1 || line > std::ssize(lines) ? "" : std::string(trimmed(lines[static_cast<size_t>(line - 1)]));
  }

 private:
  const KeptSources* kept_sources_;
  std::map<std::string, std::vector<std::string>> files_;
  std::pair<std::string, int> last_;
};

std::string count_unless_zero(double count) { return count > 0 ? fmt::format("{:.0f}", count) : ""; }

}  // namespace

std::string lay_out_costs(const std::vector<CostRow>& rows, const KeptSources& kept_sources) {
  std::vector<Column> columns{{"line", Align::left, {}},
                              {"case", Align::left, {}},
                              {"stalls"},
                              {"instructions"},
                              {"sectors"},
                              {"ideal"},
                              {"wavefronts"},
                              {"ideal"},
                              {"source", Align::left, {}}};
  SourceColumn source(kept_sources);
  for (const CostRow& row : rows) {
    const LineCost& cost = row.cost;
    const bool is_sampled = row.record->outcome.profile.has_value();
    add_row(columns, {place_text(cost.file, cost.line), row.side, is_sampled ? whole_percent(cost.stall_share) : "",
                      count_unless_zero(static_cast<double>(cost.instructions)), count_unless_zero(cost.sectors),
                      count_unless_zero(cost.least_sectors), count_unless_zero(cost.wavefronts),
                      count_unless_zero(cost.least_wavefronts), source.cell(*row.record, cost.file, cost.line)});
  }
  return lay_out(columns);
}

std::string places_text(const std::vector<LineCost>& lines) {
  std::map<std::string, std::set<int>> by_file;
  for (const LineCost& line : lines) by_file[line.file].insert(line.line);
  std::vector<std::string> parts;
  for (const auto& [file, numbers] : by_file) {
    for (const int number : numbers)
      parts.push_back(number == *numbers.begin() ? place_text(file, number) : std::to_string(number));
  }
  return join(parts, ", ");
}

std::string lay_out_causes(const std::vector<CostRow>& rows) {
  struct Said {
    std::string side;
    Cause cause;
    std::vector<LineCost> lines{};
  };
  std::vector<Said> all;
  for (const CostRow& row : rows) {
    for (const Cause& cause : row.cost.causes) {
      auto same = std::ranges::find_if(
          all, [&](const Said& one) { return one.side == row.side && one.cause.text == cause.text; });
      if (same == all.end()) same = all.insert(same, {row.side, cause});
      same->lines.push_back(row.cost);
    }
  }
  std::vector<Column> columns(3, {"", Align::left, {}});
  for (const auto& [side, cause, lines] : all) {
    add_row(columns, {places_text(lines), side, cause.text});
    if (!cause.advice.empty()) add_row(columns, {"", "", cause.advice});
  }
  return all.empty() ? "" : lay_out(columns);
}

std::string lay_out_accesses(const Record& record, const KeptSources& kept_sources) {
  std::vector<Column> columns{{"line", Align::left, {}},
                              {"access", Align::left, {}},
                              {"requests"},
                              {"sectors/request"},
                              {"efficiency"},
                              {"bank ways"},
                              {"active lanes"},
                              {"source", Align::left, {}}};
  SourceColumn source(kept_sources);
  for (const Access& access : record.outcome.accesses) {
    const bool global = is_global(access);
    const auto requests = static_cast<double>(access.counts.requests);
    add_row(columns,
            {place_text(access),
             fmt::format("{} {}", global ? "global" : "shared", access_kind_names.at(static_cast<size_t>(access.kind))),
             (access.is_estimate ? "~" : "") + std::to_string(access.counts.requests),
             global ? one_decimal(cost_of(access) / requests) : "",
             global ? one_decimal(100 * access.counts.efficiency()) + "%" : "",
             global ? "" : one_decimal(cost_of(access) / least_cost_of(access)),
             one_decimal(static_cast<double>(access.counts.lanes) / requests),
             source.cell(record, access.file, access.line)});
  }
  return lay_out(columns);
}

}  // namespace warpsweep
