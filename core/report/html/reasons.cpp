#include "report/html/reasons.hpp"

#include <set>

#include "report/columns.hpp"
#include "report/explain.hpp"
#include "report/source_text.hpp"

namespace warpsweep::html {
namespace {

constexpr int lines_before_access = 10;
constexpr int lines_after_access = 4;
constexpr size_t longest_line = 400;

}  // namespace

Json Reasons::reasons_for(const std::vector<Entry>& entries) {
  Json reasons = Json::array();
  for (const Entry& entry : entries) {
    if (const Record record = entry.summary->read(); !record.outcome.accesses.empty())
      reasons.push_back(reason_for(record));
  }
  return reasons;
}

Json Reasons::reason_for(const Record& record) {
  const Outcome& outcome = record.outcome;
  Json reason{{"case", case_name(record)}, {"summary", explanation_summary(outcome)}, {"costly", Json::array()}};
  if (outcome.engine == source_engine) reason["caveat"] = source_engine_caveat;
  // For each file, the lines to show.
  std::map<size_t, std::set<std::pair<int64_t, int64_t>>> spans;
  for (const Access& access : outcome.accesses)
    spans[include_source_of(access, record)].emplace(int64_t{access.line} - lines_before_access,
                                                     int64_t{access.line} + lines_after_access);
  for (const auto& [file, its_spans] : spans) reason["files"].push_back({{"file", file}, {"spans", its_spans}});
  for (const CostlyAccess& costly : costly_accesses(outcome)) {
    const Access& access = *costly.access;
    reason["costly"].push_back({{"file", include_source_of(access, record)},
                                {"line", access.line},
                                {"text", waste_text(access)},
                                {"share", short_number(costly.share)},
                                {"advice", advice_text(access)},
                                {"is_estimate", access.is_estimate}});
  }
  return reason;
}

size_t Reasons::include_source_of(const Access& access, const Record& record) {
  const auto [found, is_new] = read_.try_emplace({record.plugin_hash, access.file});
  File& file = found->second;
  if (is_new) {
    SourceText text = source_text(results_->kept_sources, record, access.file);
    file = {files_.size(), std::move(text.lines)};
    files_.push_back({{"name", std::filesystem::path(access.file).filename().string()},
                      {"is_kept", text.is_kept},
                      {"lines", Json::object()}});
  }
  const int64_t last = std::min(int64_t{access.line} + lines_after_access, std::ssize(file.lines));
  for (int64_t line = std::max<int64_t>(int64_t{access.line} - lines_before_access, 1); line <= last; ++line) {
    const std::string& text = file.lines[static_cast<size_t>(line - 1)];
    files_[file.number]["lines"][std::to_string(line)] =
        text.size() > longest_line ? text.substr(0, longest_line) + "…" : text;
  }
  return file.number;
}

}  // namespace warpsweep::html
