#include "report/html/reasons.hpp"

#include <set>

#include "report/text/columns.hpp"
#include "report/text/explanation.hpp"
#include "results/source_text.hpp"

namespace warpsweep::html {
namespace {

constexpr int lines_before = 10;
constexpr int lines_after = 4;
constexpr size_t longest_line = 400;

}  // namespace

Json Reasons::reasons_for(const std::vector<Entry>& entries) {
  Json reasons = Json::array();
  for (const Entry& entry : entries) {
    if (const Record record = entry.summary->read(); !record.outcome.accesses.empty() || record.outcome.profile)
      reasons.push_back(reason_for(record));
  }
  return reasons;
}

Json Reasons::reason_for(const Record& record) {
  const Outcome& outcome = record.outcome;
  Json reason{{"case", case_name(record)},
              {"summary", explanation_summary(outcome)},
              {"costly", Json::array()},
              {"files", Json::array()}};
  if (const std::string caveat = explanation_caveat(outcome); !caveat.empty()) reason["caveat"] = caveat;
  const std::vector<LineCost> costly = costly_lines(outcome);
  // For each file, the spans of lines to show. A GPU's profile has too many lines, so only its costly lines get a span.
  std::map<size_t, std::set<std::pair<int64_t, int64_t>>> spans;
  for (const LineCost& line : outcome.profile ? costly : line_costs(outcome))
    spans[include_source_of(line, record)].emplace(int64_t{line.line} - lines_before, int64_t{line.line} + lines_after);
  for (const auto& [file, its_spans] : spans) reason["files"].push_back({{"file", file}, {"spans", its_spans}});
  for (const LineCost& line : costly) {
    Json causes = Json::array();
    for (const Cause& cause : line.causes)
      causes.push_back(
          {{"text", cause.text}, {"advice", cause.advice}, {"traffic", short_number(cause.traffic_share)}});
    reason["costly"].push_back({{"file", include_source_of(line, record)},
                                {"line", line.line},
                                {"stalls", short_number(line.stall_share)},
                                {"causes", std::move(causes)}});
  }
  return reason;
}

size_t Reasons::include_source_of(const LineCost& place, const Record& record) {
  const auto [found, is_new] = read_.try_emplace({record.plugin_hash, place.file});
  File& file = found->second;
  if (is_new) {
    SourceText text = source_text(results_->kept_sources, record, place.file);
    file = {files_.size(), std::move(text.lines)};
    files_.push_back({{"name", std::filesystem::path(place.file).filename().string()},
                      {"is_kept", text.is_kept},
                      {"is_kernel", place.line == 0},
                      {"lines", Json::object()}});
  }
  const int64_t last = std::min(int64_t{place.line} + lines_after, std::ssize(file.lines));
  for (int64_t line = std::max<int64_t>(int64_t{place.line} - lines_before, 1); line <= last; ++line) {
    const std::string& text = file.lines[static_cast<size_t>(line - 1)];
    files_[file.number]["lines"][std::to_string(line)] =
        text.size() > longest_line ? text.substr(0, longest_line) + "…" : text;
  }
  return file.number;
}

}  // namespace warpsweep::html
