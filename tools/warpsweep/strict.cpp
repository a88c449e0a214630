#include "strict.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "model/text.hpp"
#include "report/text/layout.hpp"
#include "system/host.hpp"

namespace warpsweep::cli {
namespace {

// A sweep's cases mostly share their notes and gaps, so each is said once.
std::vector<std::string> doubts_about_audits(const Results& results) {
  std::set<std::string> doubts;
  for (const Summary& summary : results.records->summaries()) {
    if (!summary.has_doubts || summary.status != Status::ok) continue;
    const Outcome outcome = summary.read().outcome;
    const std::string start = fmt::format("in {}, for `{}`, ", results.run, summary.labels->variant);
    for (const std::string& note : outcome.notes) doubts.insert(fmt::format("{}there is a note: {}", start, note));
    for (const PassResult& pass : outcome.audit.value_or(Audit{}).passes) {
      if (pass.is_avoidable) doubts.insert(start + pass.gap_text());
    }
  }
  return {doubts.begin(), doubts.end()};
}

// A variant that the emulator leaves to a GPU is no doubt, since the plugin or the spec has said so.
std::vector<std::string> doubts_about_skipped_variants(const Results& results) {
  std::map<std::pair<std::string, std::string>, bool> has_run;
  for (const Summary& summary : results.records->summaries())
    has_run[{summary.labels->benchmark, summary.labels->variant}] |=
        summary.status != Status::skipped || summary.cause == EndCause::gpu_only;
  std::vector<std::string> doubts;
  for (const auto& [names, ran] : has_run) {
    if (!ran) doubts.push_back(fmt::format("in {}, every case of `{}` was skipped", results.run, names.second));
  }
  return doubts;
}

std::vector<std::string> doubts_about_cases(const Results& results) {
  std::vector<std::string> doubts = doubts_about(results.manifest, results.run);
  std::ranges::move(doubts_about_skipped_variants(results), std::back_inserter(doubts));
  if (const Tally tally = results.tally(); !tally.is_finished())
    doubts.push_back(fmt::format("{} lacks {}", results.run, tally.lack()));
  return doubts;
}

}  // namespace

Option strict_option() {
  return {"strict", "",
          "also exit with 1 for a claim that is not judged, a missing case, a wholly skipped variant, a note, an "
          "avoidable gap in an audit, or a "
          "fall back to the emulator"};
}

std::vector<std::string> doubts_about(const Manifest& manifest, const std::string& run) {
  if (!manifest.fell_back) return {};
  return {run + " fell back to the emulator, since no GPU could be used"};
}

std::vector<std::string> doubts_about(const Results& results) {
  std::vector<std::string> doubts = doubts_about_cases(results);
  std::ranges::move(doubts_about_audits(results), std::back_inserter(doubts));
  for (const JudgedClaim& claim : results.claims) {
    if (claim.verdict() == Verdict::holds) continue;
    doubts.push_back(fmt::format("in {}, `{}` {}", results.run, claim.text,
                                 claim.verdict() == Verdict::fails ? "fails" : "is not judged"));
  }
  return doubts;
}

std::vector<std::string> doubts_about(const Results& before, const Results& after, const RunComparison& comparison) {
  std::vector<std::string> doubts = doubts_about_cases(before);
  std::ranges::move(doubts_about(after), std::back_inserter(doubts));
  if (!comparison.only_before.empty()) {
    doubts.push_back(
        fmt::format("{} did not plan {} of {}", after.run, counted(comparison.only_before.size(), "case"), before.run));
  }
  return doubts;
}

int strict_status(const Arguments& arguments, int status, const std::vector<std::string>& doubts) {
  if (!arguments.has("strict") || doubts.empty()) return status;
  for (const std::string& doubt : doubts) notice("--strict: " + printable(doubt));
  return exit_bad_result;
}

}  // namespace warpsweep::cli
