#include "audit/case_audit.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace warpsweep {

CaseAudit::CaseAudit(Record record, const Measure& measure, Worker& worker)
    : record_(std::move(record)), measure_(&measure), worker_(&worker) {
  record_.outcome.samples = {};
  record_.playoff.reset();
}

bool CaseAudit::needs(AuditPass pass) const { return !audit_.conviction && !contains(measure_->skipped_passes, pass); }

// A variant that is allowed large errors, by its types or by a stated tolerance, gets as much more leeway.
Trial CaseAudit::plain_trial() const {
  constexpr double least_leeway = 0.01;
  Trial trial{.alteration = {.contents = record_.outcome.also_verified_on},
              .seconds = measure_->timeout,
              .leeway = least_leeway};
  for (const Accuracy& accuracy : record_.outcome.accuracy) trial.leeway = std::max(trial.leeway, 2 * accuracy.allowed);
  return trial;
}

double CaseAudit::short_timeout() const {
  constexpr double least_seconds = 5, most_slowdown = 1000;
  const std::optional<double> time = record_.outcome.metric("time");
  return time ? std::min(least_seconds + most_slowdown * *time, measure_->timeout) : measure_->timeout;
}

void CaseAudit::add(const PassResult& part) {
  const auto known = std::ranges::find(audit_.passes, part.pass, &PassResult::pass);
  if (known == audit_.passes.end()) return audit_.passes.push_back(part);
  if (part.end == PassResult::End::convicted) {
    *known = part;
    return;
  }
  if (known->end != part.end) known->end = PassResult::End::passed_in_part;
  if (known->why.empty()) known->why = part.why;
  known->is_avoidable |= part.is_avoidable;
}

void CaseAudit::convict(AuditPass pass, const Conviction& conviction, const Outcome& fault) {
  add({pass, PassResult::End::convicted});
  audit_.conviction = conviction;
  const Problem& problem = *conviction.which.problem;
  fault_ = {.status = Status::wrong,
            .message = fmt::format("the audit's `{}` pass{}: {}", to_text(pass),
                                   problem == *which().problem ? "" : ", at " + to_text(problem.params), fault.message),
            .cause = fault.cause,
            .grid = record_.outcome.grid,
            .block = record_.outcome.block,
            .engine = record_.outcome.engine};
}

void CaseAudit::add_note(const std::string& note) {
  if (!contains(record_.outcome.notes, note)) record_.outcome.notes.push_back(note);
}

Record CaseAudit::audited_record() const {
  Record record = record_;
  if (audit_.conviction) record.outcome = fault_;
  Audit audit = audit_;
  std::ranges::sort(audit.passes, {}, &PassResult::pass);
  record.outcome.audit = std::move(audit);
  return record;
}

}  // namespace warpsweep
