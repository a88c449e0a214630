#include "report/html/winner_checks.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "report/text/remarks.hpp"

namespace warpsweep::html {
namespace {

std::string winners_errors(const Outcome& outcome) {
  if (!outcome.verified) return "the winner is not verified";
  if (outcome.accuracy.empty()) return "the winner is verified, with no measure of its errors";
  const Accuracy& least_exact = *std::ranges::max_element(outcome.accuracy, {}, &Accuracy::mean);
  const double worst = std::ranges::max_element(outcome.accuracy, {}, &Accuracy::worst)->worst;
  const char* answer = least_exact.is_from_reference ? "the reference" : "the right answer";
  if (least_exact.mean == 0 && worst == 0) return fmt::format("the winner matches {} exactly", answer);
  return fmt::format(
      "the winner's mean relative error from {} is {:.2g} in {}, and its worst error is {:.3g}% of the tolerance",
      answer, least_exact.mean, least_exact.buffer, 100 * worst);
}

// "`inputs`, `bounds` (in part)". Empty if no pass ran.
std::string passes_passed(const Outcome& outcome) {
  if (!outcome.audit) return "";
  std::vector<std::string> names;
  for (const PassResult& result : outcome.audit->passes) {
    if (result.end == PassResult::End::passed || result.end == PassResult::End::passed_in_part)
      names.push_back(fmt::format("`{}`{}", to_text(result.pass), result.has_gap() ? " (in part)" : ""));
  }
  return join(names, ", ");
}

}  // namespace

std::vector<std::string> accuracy_findings(const Contest& contest) {
  std::vector<std::string> findings = accuracy_remarks(contest);
  if (contest.best != nullptr) findings.insert(findings.begin(), winners_errors(contest.best->read().outcome));
  return findings;
}

std::vector<std::string> audit_findings(const Contest& contest) {
  std::vector<std::string> findings = audit_remarks(contest);
  const std::string passes = contest.best != nullptr ? passes_passed(contest.best->read().outcome) : "";
  if (!passes.empty()) findings.insert(findings.begin(), "the winner passed " + passes);
  return findings;
}

}  // namespace warpsweep::html
