#include "report/comparison.hpp"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "model/text.hpp"
#include "report/layout.hpp"

namespace warpsweep {
namespace {

constexpr std::array<const char*, 5> change_names{"broken", "slower", "unchanged", "faster", "mended"};
constexpr size_t most_listed = 30;

void add_defaults(Settings& settings, const std::vector<Parameter>& declared) {
  for (const Parameter& parameter : declared) {
    if (find_named(settings, parameter.name) == nullptr) settings.push_back({parameter.name, parameter.preset});
  }
}

std::string matching_key(Case which, const Manifest& other) {
  if (const Benchmark* benchmark = find_benchmark(other.plugins, which.problem->benchmark).benchmark) {
    Problem problem = *which.problem;
    add_defaults(problem.params, benchmark->params);
    which.problem = std::make_shared<Problem>(std::move(problem));
    if (const Variant* variant = find_named(benchmark->variants, which.variant))
      add_defaults(which.knobs, variant->knobs);
  }
  return lower(canonical_text(which));
}

double time_ratio(const Record& earlier, const Record& later) {
  const std::optional<double> before = earlier.outcome.metric("time");
  const std::optional<double> after = later.outcome.metric("time");
  return before && after ? *after / *before : 1;
}

Change change_of(const Match& match, double threshold) {
  const bool was_ok = match.before->outcome.status == Status::ok;
  if (was_ok != (match.after->outcome.status == Status::ok)) return was_ok ? Change::broken : Change::mended;
  if (is_fault(match.after->outcome.status) && !is_fault(match.before->outcome.status)) return Change::broken;
  if (std::abs(match.ratio - 1) <= threshold || time_of(*match.before).overlaps(time_of(*match.after)))
    return Change::same;
  return match.ratio > 1 ? Change::slower : Change::faster;
}

std::string result_text(const Record& record) {
  const std::optional<double> time = record.outcome.metric("time");
  return time ? time_text(*time) : std::string(to_text(record.outcome.status));
}

void write_changes(std::ostream& out, const std::vector<Match>& matches) {
  std::vector<Column> columns{{"", Align::left, {}}, {"old"}, {"new"}, {"change"}, {"case", Align::left, {}},
                              {"", Align::left, {}}};
  size_t changed = 0;
  for (const Match& match : matches) {
    if (match.change == Change::same || ++changed > most_listed) continue;
    const bool has_ratio = match.change == Change::slower || match.change == Change::faster;
    const std::array cells{std::string(change_names.at(static_cast<size_t>(match.change))),
                           result_text(*match.before),
                           result_text(*match.after),
                           has_ratio ? fmt::format("{:+.1f}%", 100 * (match.ratio - 1)) : "",
                           printable(full_label(match.after->which)),
                           printable(match.after->outcome.message)};
    for (size_t i = 0; i < cells.size(); ++i) columns[i].cells.push_back(cells[i]);
  }
  if (changed > 0) out << lay_out(columns);
  if (changed > most_listed) out << fmt::format("  and {} more\n", changed - most_listed);
}

void write_unmatched(std::ostream& out, const char* heading, const std::vector<const Record*>& records) {
  if (records.empty()) return;
  out << fmt::format("{}, {}:\n", heading, counted(records.size(), "case"));
  for (size_t i = 0; i < std::min(records.size(), most_listed); ++i)
    out << "  " << printable(full_label(records[i]->which)) << '\n';
  if (records.size() > most_listed) out << fmt::format("  and {} more\n", records.size() - most_listed);
}

}  // namespace

RunComparison compare_runs(const Results& before, const Results& after, double threshold) {
  if (before.manifest.device_kind != after.manifest.device_kind) {
    const bool was_timed = before.manifest.device_kind == DeviceKind::cuda;
    throw UserError(fmt::format("{} ran on a GPU and {} on the emulator, which gives no times to compare",
                                (was_timed ? before : after).run, (was_timed ? after : before).run));
  }
  if (before.manifest.measure.cache != after.manifest.measure.cache) {
    throw UserError(fmt::format("{} has `cache: {}` and {} has `cache: {}`, so their times cannot be compared",
                                before.run, to_text(before.manifest.measure.cache), after.run,
                                to_text(after.manifest.measure.cache)));
  }
  if (before.manifest.measure.timer != after.manifest.measure.timer) {
    throw UserError(fmt::format("{} has `timer: {}` and {} has `timer: {}`, so their times cannot be compared",
                                before.run, to_text(before.manifest.measure.timer), after.run,
                                to_text(after.manifest.measure.timer)));
  }
  std::unordered_map<std::string, const Record*> earlier;
  for (const Record& record : before.records) earlier.emplace(matching_key(record.which, after.manifest), &record);
  RunComparison comparison;
  for (const Record& record : after.records) {
    if (auto found = earlier.extract(matching_key(record.which, before.manifest))) {
      Match& match =
          comparison.matches.emplace_back(Match{found.mapped(), &record, time_ratio(*found.mapped(), record)});
      match.change = change_of(match, threshold);
    } else {
      comparison.only_after.push_back(&record);
    }
  }
  for (const Case& which : after.missing) {
    if (auto found = earlier.extract(matching_key(which, before.manifest)))
      comparison.unfinished.push_back(found.mapped());
  }
  if (comparison.matches.empty() && comparison.unfinished.empty())
    throw UserError(fmt::format("{} and {} have no finished case in common", before.run, after.run));
  for (const auto& [key, record] : earlier) comparison.only_before.push_back(record);
  std::ranges::sort(comparison.only_before);
  std::ranges::stable_sort(comparison.matches, {},
                           [](const Match& match) { return std::pair(match.change, -match.ratio); });
  return comparison;
}

void write_comparison(std::ostream& out, const RunComparison& comparison, double threshold) {
  std::set<std::pair<std::string, std::string>> models;
  for (const Match& match : comparison.matches) models.emplace(match.before->device.name, match.after->device.name);
  for (const auto& [before, after] : models) {
    if (before != after)
      out << printable(fmt::format("These are different models: {} in the old run, and {} in the new.", before, after))
          << '\n';
  }
  write_changes(out, comparison.matches);
  write_unmatched(out, "Planned in the new run and not finished", comparison.unfinished);
  write_unmatched(out, "Only in the old run", comparison.only_before);
  write_unmatched(out, "Only in the new run", comparison.only_after);
  std::vector<std::string> parts;
  for (size_t i = 0; i < change_names.size(); ++i) {
    if (const auto count = std::ranges::count(comparison.matches, static_cast<Change>(i), &Match::change))
      parts.push_back(fmt::format("{} {}", count, change_names[i]));
  }
  if (!comparison.unfinished.empty()) parts.push_back(fmt::format("{} not finished", comparison.unfinished.size()));
  out << fmt::format("{} in both, at a threshold of {:g}%: {}\n",
                     counted(comparison.matches.size() + comparison.unfinished.size(), "case"), 100 * threshold,
                     join(parts, ", "));
}

}  // namespace warpsweep
