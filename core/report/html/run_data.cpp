#include "report/html/run_data.hpp"

#include <set>

#include "model/text.hpp"
#include "report/html/case_rows.hpp"
#include "report/html/charts.hpp"
#include "report/html/reasons.hpp"
#include "report/html/winner_checks.hpp"
#include "report/text/claim_lines.hpp"
#include "report/text/columns.hpp"
#include "report/text/remarks.hpp"

namespace warpsweep::html {
namespace {

constexpr size_t most_problems = 500;
constexpr size_t most_ties_named = 3;
constexpr size_t most_judgements_shown = 6;

Json winner_data(const Contest& contest, const Objective& objective) {
  const Summary* best = contest.best;
  const Record record = best->read();
  Json winner{{"name", case_name(record)},
              {"id", short_id(record.which)},
              {"metrics", shown_metrics(record.outcome, objective)},
              {"ties", contest.ties()},
              {"tied", Json::array()}};
  // If there is no baseline, or the baseline won, the winner is set against the best case of another variant.
  const Summary* rival = contest.baseline != best ? contest.baseline : nullptr;
  for (const auto& [summary, rank, is_barred] : contest.entries) {
    if (rank == 1 && summary != best && winner["tied"].size() < most_ties_named)
      winner["tied"].push_back(case_name(summary->read()));
    if (rival == nullptr && rank > 0 && summary->labels->variant != best->labels->variant) rival = summary;
  }
  if (rival != nullptr && rival->has_time() && best->has_time())
    winner["rival"] = {{"name", rival->labels->variant}, {"speedup", rival->time.median / best->time.median}};
  return winner;
}

// The cases that have a bar in the chart, and the winner and baseline, which `run --explain` profiles.
std::vector<Entry> entries_to_explain(const Contest& contest, size_t bars) {
  std::vector<Entry> entries = entries_to_draw(contest, bars);
  for (const Summary* leading : {contest.best, contest.baseline}) {
    if (leading != nullptr && std::ranges::count(entries, leading, &Entry::summary) == 0) entries.push_back({leading});
  }
  return entries;
}

Json problem_data(const Results& results, const Contest& contest, const ContestAllowance& allowance, Reasons& reasons) {
  const Objective objective = results.manifest.objective();
  const std::optional<SearchFindings> findings = search_findings(results, contest);
  Json problem{{"label", problem_label(contest.problem())},
               {"key", to_hex(contest.any_case().problem)},
               {"device", contest.device()},
               {"models", contest.models},
               {"cards", contest.cards},
               {"ok", contest.entries.size()},
               {"faults", std::ranges::count_if(contest.others, is_fault, &Summary::status)},
               {"charts", contest_charts(contest, objective, allowance)},
               {"tuning", tuning_charts(contest, objective, findings, allowance)},
               {"reasons", reasons.reasons_for(entries_to_explain(contest, allowance.bars))}};
  problem["accuracy"] = accuracy_findings(contest);
  problem["audit"] = audit_findings(contest);
  if (contest.against_reference > 0) problem["dispute"] = reference_remark(contest);
  if (findings) problem["search"] = findings->extent;
  if (contest.best != nullptr) problem["winner"] = winner_data(contest, objective);
  return problem;
}

Json claims_data(const std::vector<JudgedClaim>& claims) {
  Json all = Json::array();
  for (const JudgedClaim& claim : claims) {
    all.push_back({{"text", claim.text},
                   {"verdict", verdict_names.at(static_cast<size_t>(claim.verdict()))},
                   {"grounds", claim_grounds(claim, most_judgements_shown)}});
  }
  return all;
}

}  // namespace

Json run_data(const Results& results) {
  const Manifest& manifest = results.manifest;
  const Contests contests = results.contests();
  const ContestAllowance allowance = allowance_for(std::min(contests.size(), most_problems));
  Reasons reasons(results);
  Json problems = Json::array();
  std::set<std::string> devices;
  for (const Contest& contest : contests) {
    devices.insert(contest.device());
    if (problems.size() < most_problems) problems.push_back(problem_data(results, contest, allowance, reasons));
  }
  Trends trends = trend_charts(contests);
  const Tally tally = results.tally();
  return {{"folder", results.run},
          {"name", manifest.name},
          {"description", manifest.description},
          {"created", manifest.created},
          {"commit", manifest.commit.short_text()},
          {"spec", manifest.spec_text},
          {"overrides", manifest.overrides},
          {"emulated", manifest.device_kind == DeviceKind::emulator},
          {"objective", manifest.objective().metric},
          {"maximizes", manifest.objective().maximizes},
          {"cache", to_text(manifest.measure.cache)},
          {"timed", manifest.measure.timer == TimerKind::events ? "" : how_timed(manifest.measure.timer)},
          {"devices", devices},
          {"tally", to_text(tally)},
          {"faults", tally.faults()},
          {"lack", tally.is_finished() ? "" : tally.lack()},
          {"claims", claims_data(results.claims)},
          {"claims_tally", claims_text(results.claims)},
          {"problem_count", contests.size()},
          {"problems", std::move(problems)},
          {"files", reasons.files()},
          {"trends", std::move(trends.charts)},
          {"trends_left_out", trends.left_out},
          {"record_count", results.records->summaries().size()},
          {"rows", case_rows(contests, manifest.objective())}};
}

}  // namespace warpsweep::html
