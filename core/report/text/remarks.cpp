#include "report/text/remarks.hpp"

#include <fmt/format.h>

#include <array>

#include "report/text/columns.hpp"
#include "results/accuracy.hpp"
#include "results/audits.hpp"

namespace warpsweep {
namespace {

std::string error_text(const Accuracy& accuracy) {
  const std::string in_epsilons = fmt::format(" ({:.3g} ε)", accuracy.mean / accuracy.epsilon);
  return fmt::format("{:.2g}{}", accuracy.mean, accuracy.epsilon > 0 && accuracy.mean > 0 ? in_epsilons : "");
}

const char* about_answer(const Accuracy& accuracy) {
  return accuracy.is_from_reference ? "; errors are measured from the reference, which rounds too" : "";
}

}  // namespace

std::vector<std::string> accuracy_remarks(const Contest& contest) {
  constexpr std::array directions{"", "toward zero", "away from zero", "down", "up"};
  const auto name_of = [&](const Record& record) {
    const bool has_won = contest.best != nullptr && contest.best->id == record.which.id;
    return fmt::format("`{}`{}", case_name(record), has_won ? ", the winner," : "");
  };
  std::vector<std::string> remarks;
  if (const std::optional<ErrorGap> gap = error_gap_in(contest)) {
    remarks.push_back(fmt::format("{} has a mean relative error of {} in {}, where {} has {}{}",
                                  name_of(gap->less_exact), error_text(gap->larger), gap->larger.buffer,
                                  name_of(gap->more_exact), error_text(gap->smaller), about_answer(gap->larger)));
  }
  for (const Record& record : leaning_cases_in(contest)) {
    const Accuracy& accuracy = *std::ranges::max_element(record.outcome.accuracy, {}, &Accuracy::lean);
    remarks.push_back(fmt::format("{} has errors that lean one way in {}: {}, by {} on average{}", name_of(record),
                                  accuracy.buffer, directions.at(static_cast<size_t>(accuracy.lean)),
                                  error_text(accuracy), about_answer(accuracy)));
  }
  return remarks;
}

std::vector<std::string> audit_remarks(const Contest& contest) {
  std::vector<std::string> remarks = barred_remarks(contest);
  if (contest.best == nullptr) return remarks;
  Outcome outcome = contest.best->read().outcome;
  outcome.warnings.clear();
  std::ranges::move(outcome.cautions(), std::back_inserter(remarks));
  if (!contest.best->is_audited) remarks.emplace_back("the winner is not audited");
  return remarks;
}

std::string idle_remark(const Contest& contest, const IdleKnob& knob) {
  return fmt::format("`{}` is not tuned: its values all give `{}` one binary and one launch", short_name(knob.name),
                     contest.best->labels->variant);
}

std::string reference_remark(const Contest& contest) {
  if (contest.against_reference == 0) return "";
  return fmt::format(
      "the reference is the odd one out: {} other configurations of its variant agree with each other and not with it, "
      "so "
      "nothing wins; give the right answer with `expect`, or make a sound configuration the reference",
      contest.against_reference);
}

}  // namespace warpsweep
