#include "report/html/page.hpp"

#include <set>

#include "model/text.hpp"
#include "page_files.hpp"
#include "report/claim_lines.hpp"
#include "report/columns.hpp"
#include "report/explain.hpp"
#include "report/html/charts.hpp"
#include "report/layout.hpp"
#include "report/search_findings.hpp"

namespace warpsweep::html {
namespace {

constexpr size_t most_answers = 50;
constexpr size_t most_charted_races = 12;
constexpr size_t most_judgements_shown = 6;
constexpr size_t most_table_rows = 2000;

Json answer_of(const Race& race, const std::optional<SearchFindings>& findings) {
  Json answer{{"problem", problem_label(race.problem())},
              {"device", race.device()},
              {"models", race.models},
              {"cards", race.cards},
              {"ok", race.entries.size()}};
  if (findings) answer["search"] = findings->extent;
  const Summary* best = race.best;
  if (best == nullptr) return answer;
  const Record winner = best->read();
  answer["winner"] = case_name(winner);
  answer["metrics"] = winner.outcome.metrics;
  answer["ties"] = race.ties();
  // With no baseline, the winner is set against the next variant.
  const Summary* rival = race.baseline != best ? race.baseline : nullptr;
  for (const auto& [summary, rank] : race.entries) {
    if (rank == 1 && summary != best && answer["tied"].size() < 3) answer["tied"].push_back(case_name(summary->read()));
    if (rival == nullptr && rank > 0 && summary->labels->variant != best->labels->variant) rival = summary;
  }
  if (rival != nullptr && best->has_time())
    answer["rival"] = {{"name", rival->labels->variant}, {"speedup", rival->time.median / best->time.median}};
  return answer;
}

Json row_of(const Record& record, size_t rank) {
  const Outcome& outcome = record.outcome;
  std::vector<std::string> notes = outcome.warnings;
  if (!outcome.message.empty()) notes.insert(notes.begin(), outcome.message);
  if (const Access* worst = worst_access(outcome)) notes.push_back(place_text(*worst) + ": " + waste_text(*worst));
  return {{"problem", problem_label(*record.which.problem)},
          {"case", variant_label(record.which)},
          {"id", short_id(record.which)},
          {"device", record.device.name},
          {"rank", rank},
          {"status", to_text(outcome.status)},
          {"limit", outcome.occupancy_limit},
          {"notes", join(notes, "; ")},
          {"metrics", outcome.metrics}};
}

// Faults come first. Then the races take turns, so that each one's leaders are there however many cases there are.
Json rows_of(const Races& races) {
  Json rows = Json::array();
  const auto add_others = [&](bool faults, size_t limit) {
    for (const Race& race : races) {
      for (const Summary* summary : race.others) {
        if (is_fault(summary->status) == faults && rows.size() < limit) rows.push_back(row_of(summary->read(), 0));
      }
    }
  };
  add_others(true, most_table_rows / 2);
  const auto count_to = [&](size_t depth) {
    size_t count = rows.size();
    for (const Race& race : races) count += std::min(depth, race.entries.size());
    return count;
  };
  size_t depth = 1;
  while (count_to(depth + 1) > count_to(depth) && count_to(depth + 1) <= most_table_rows) ++depth;
  for (const Race& race : races) {
    for (size_t i = 0; i < std::min(depth, race.entries.size()) && rows.size() < most_table_rows; ++i)
      rows.push_back(row_of(race.entries[i].summary->read(), race.entries[i].rank));
  }
  add_others(false, most_table_rows);
  return rows;
}

Json run_data(const Results& results, const Races& races) {
  const Manifest& manifest = results.manifest;
  Json run{{"folder", results.run},
           {"name", manifest.name},
           {"description", manifest.description},
           {"created", manifest.created},
           {"spec", manifest.spec_text},
           {"overrides", manifest.overrides},
           {"emulated", manifest.device_kind == DeviceKind::emulator},
           {"objective", manifest.objective().metric},
           {"cache", to_text(manifest.measure.cache)},
           {"graph", manifest.measure.timer == TimerKind::graph},
           {"tally", to_text(results.tally())},
           {"faults", results.tally().faults()},
           {"records", results.records->summaries().size()},
           {"problems", races.size()},
           {"answers", Json::array()},
           {"claims", Json::array()},
           {"sections", Json::array()},
           {"trends", trend_charts(races)},
           {"rows", rows_of(races)}};
  std::set<std::string> devices;
  size_t looked_at = 0;
  for (const Race& race : races) {
    devices.insert(race.device());
    if (++looked_at > most_table_rows) continue;
    const std::optional<SearchFindings> findings =
        looked_at <= most_answers ? search_findings(results, race) : std::nullopt;
    if (looked_at <= most_answers) run["answers"].push_back(answer_of(race, findings));
    if (run["sections"].size() == most_charted_races) continue;
    Json charts = race_charts(race, manifest.objective());
    if (findings) add_search_charts(charts, *findings, manifest.objective());
    if (!charts.empty())
      run["sections"].push_back(
          {{"problem", problem_label(race.problem())}, {"device", race.device()}, {"charts", std::move(charts)}});
  }
  run["devices"] = devices;
  if (!results.claims.empty()) run["claims_tally"] = claims_text(results.claims);
  for (const JudgedClaim& claim : results.claims) {
    run["claims"].push_back({{"text", claim.text},
                             {"verdict", verdict_names.at(static_cast<size_t>(claim.verdict()))},
                             {"grounds", claim_grounds(claim, most_judgements_shown)}});
  }
  return run;
}

Json metric_descriptions() {
  constexpr std::array units{"seconds", "bytes_per_second", "per_second", "hertz", "bytes",
                             "count",   "fraction",         "ratio"};
  Json all = Json::array();
  for (const MetricInfo& info : runner_metrics()) {
    all.push_back({{"name", info.name}, {"label", info.label}, {"unit", units.at(static_cast<size_t>(info.unit))}});
  }
  return all;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = 0; (at = text.find(from)) != std::string_view::npos; text.remove_prefix(at + from.size()))
    result.append(text.substr(0, at)).append(to);
  return result.append(text);
}

}  // namespace

void write_page(std::ostream& out, const std::vector<Results>& runs, const std::string& packed_plotly) {
  Json data{{"metrics", metric_descriptions()}};
  std::vector<Races> races;
  races.reserve(runs.size());
  for (const Results& results : runs) data["runs"].push_back(run_data(results, races.emplace_back(results.races())));
  data["side_by_side"] = runs.size() > 1 ? side_by_side_charts(runs, races) : Json::array();

  // With no `<` in the data, nothing can end its script early.
  const std::map<std::string_view, std::string> parts{
      {"style", page_css},
      {"script", std::string(format_js) + charts_js + page_js},
      {"data", replaced(data.dump(-1, ' ', false, Json::error_handler_t::replace), "<", "\\u003c")},
      {"plotly", packed_plotly}};
  std::string_view rest = page_html;
  for (size_t open = 0; (open = rest.find("{{")) != std::string_view::npos; rest.remove_prefix(rest.find("}}") + 2))
    out << rest.substr(0, open) << parts.at(rest.substr(open + 2, rest.find("}}") - open - 2));
  out << rest;
}

}  // namespace warpsweep::html
