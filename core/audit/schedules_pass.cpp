#include "audit/schedules_pass.hpp"

#include "model/text.hpp"

namespace warpsweep {
namespace {

// A race may need a large problem, or an awkward one. So a binary that has passed is tried again in each problem, until
// a launch takes so long that trying costs something.
constexpr double long_launch_seconds = 200e-6;

std::string binary_and_block(const Record& record, const DisturbedCode& code) {
  const Case& which = record.which;
  std::string key = join({record.device.name, which.problem->benchmark, which.variant, canonical_text(which.knobs),
                          which.launch.value_or(Launch{}).block},
                         "\n");
  for (const Recipe& recipe : code.recipes) key += recipe.source->files.front().hash;
  return key;
}

}  // namespace

bool SchedulesPass::is_built(DisturbedCode& code) {
  try {
    return std::ranges::count_if(code.recipes,
                                 [&](const Recipe& one) { return runner_->builds.build_of(one) == nullptr; }) == 0;
  } catch (const UserError& error) {
    code = {.why_not = error.what(), .is_avoidable = true};
    return true;
  }
}

// The problem that is set up already saves time. If the case cannot be judged on that, its own inputs serve.
SchedulesPass::Verdict SchedulesPass::try_disturbed(const CaseAudit& audit, Trial trial,
                                                    const std::vector<std::string>& cubins) {
  trial.is_disturbed = true;
  trial.seconds = audit.short_timeout();
  Reply reply = runner_->reply_to(audit.worker(), audit.which(), trial, cubins);
  if (reply.outcome.status == Status::skipped && trial.alteration.has_other_seed)
    return try_disturbed(audit, audit.plain_trial(), cubins);
  return {{audit.which(), trial}, std::move(reply)};
}

void SchedulesPass::judge(CaseAudit& audit, const DisturbedCode& code, const Trial& trial) {
  constexpr AuditPass pass = AuditPass::schedules;
  if (!code.why_not.empty()) audit.leave_out(pass, code.why_not, code.is_avoidable);
  std::vector<std::string> cubins;
  for (const Recipe& recipe : code.recipes) {
    const Build& build = *runner_->builds.build_of(recipe);
    if (build.status != Status::ok)
      return audit.leave_out(pass, "the disturbed kernels do not build: " + build.message);
    cubins.push_back(build.binary);
  }
  if (cubins.empty()) return;

  const std::string key = binary_and_block(audit.record(), code);
  const auto known = verdicts_.find(key);
  const Verdict verdict = known != verdicts_.end() ? known->second : try_disturbed(audit, trial, cubins);
  const Outcome& outcome = verdict.reply.outcome;
  const bool is_lasting = shows_fault(verdict.reply) || outcome.status == Status::timeout ||
                          (outcome.status == Status::ok && audit.record().outcome.metric("time") > long_launch_seconds);
  if (is_lasting) verdicts_.try_emplace(key, verdict);
  if (outcome.status == Status::ok) return audit.pass(pass);
  if (shows_fault(verdict.reply)) return audit.convict(pass, verdict.conviction, outcome);
  audit.leave_out(pass,
                  outcome.status == Status::timeout
                      ? "the disturbed kernels did not finish, as when fewer of their blocks fit on the GPU at once"
                      : outcome.message);
}

}  // namespace warpsweep
