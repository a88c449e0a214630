#include "audit/auditor.hpp"

#include <list>

#include "audit/altered_problems.hpp"
#include "audit/emulator_pass.hpp"
#include "model/index.hpp"
#include "store/records.hpp"
#include "system/signals.hpp"
#include "worker/case_runner.hpp"

namespace warpsweep {
namespace {

// A case whose audit is under way.
struct OpenAudit {
  OpenAudit(Record record, Worker& worker, TrialRunner& runner, const Spec& spec)
      : audit(std::move(record), runner.run.manifest().measure, worker),
        altered(runner, audit),
        emulator(runner, audit, spec) {}
  OpenAudit(const OpenAudit&) = delete;
  OpenAudit& operator=(const OpenAudit&) = delete;

  [[nodiscard]] bool is_from_gpu() const { return audit.record().device.kind == DeviceKind::cuda; }
  [[nodiscard]] bool awaits_schedules() const {
    return !has_had_schedules && is_from_gpu() && audit.needs(AuditPass::schedules);
  }

  CaseAudit audit;
  AlteredProblems altered;
  EmulatorPass emulator;
  DisturbedCode code;
  bool has_had_schedules = false;
};
using OpenAudits = std::list<OpenAudit>;

// Quick problems come first, so that their disturbed builds are ready by the time that a set-up costs much.
std::list<OpenAudits> by_problem(std::vector<Record> records, Workers& workers, TrialRunner& runner, const Spec& spec) {
  std::ranges::stable_sort(records, {}, [](const Record& record) { return time_of(record).median; });
  std::list<OpenAudits> problems;
  std::map<std::string, OpenAudits*> known;
  for (Record& record : records) {
    const auto worker = std::ranges::find(workers, record.device.name, [](Worker& one) { return one.device().name; });
    if (worker == workers.end()) continue;
    OpenAudits*& audits = known[record.device.name + key_of(*record.which.problem)];
    if (audits == nullptr) audits = &problems.emplace_back();
    audits->emplace_back(std::move(record), *worker, runner, spec);
  }
  return problems;
}

void try_altered_problems(OpenAudits& audits, SchedulesPass& schedules) {
  for (OpenAudit& open : audits) {
    open.code = open.altered.try_other_seed_and_ends();
    if (open.awaits_schedules()) schedules.is_built(open.code);
  }
  for (const OtherContents& contents : extreme_contents) {
    for (OpenAudit& open : audits) open.altered.try_contents(contents);
  }
  for (OpenAudit& open : audits) {
    open.altered.try_starts();
    // The emulator can give the line of a stray access only on the contents that led to it.
    const std::optional<Conviction>& conviction = open.audit.conviction();
    if (conviction && conviction->trial.has_extreme_contents && open.is_from_gpu() &&
        open.audit.cause_of_conviction() == EndCause::stray_access)
      open.emulator.start(conviction->trial.alteration.contents);
  }
}

}  // namespace

size_t Auditor::audit(std::vector<Record> records, Workers& workers) {
  std::list<OpenAudits> problems = by_problem(std::move(records), workers, runner_, spec_);
  for (OpenAudits& audits : problems) {
    for (OpenAudit& open : audits) {
      if (open.is_from_gpu() && open.audit.needs(AuditPass::emulator))
        open.emulator.start(open.audit.plain_trial().alteration.contents);
    }
  }
  RecordWriter convictions(runner_.run);
  RecordWriter passed(runner_.run.audits_folder());
  size_t stored = 0;
  const auto can_go_on = [&](OpenAudit& open) {
    return open.awaits_schedules() ? schedules_.is_built(open.code) : open.emulator.has_ended();
  };
  // Returns whether the audit is over, and stored.
  const auto go_on = [&](OpenAudit& open) {
    if (open.awaits_schedules() && can_go_on(open)) {
      schedules_.judge(open.audit, open.code, open.altered.last_trial());
      open.has_had_schedules = true;
    }
    if (open.awaits_schedules() || !open.emulator.has_ended()) return false;
    if (open.is_from_gpu()) open.emulator.judge();
    (open.audit.conviction() ? convictions : passed).append(stamped(open.audit.audited_record()));
    ++stored;
    return true;
  };
  OpenAudits waiting;
  for (; !problems.empty() && !was_warned(); problems.pop_front()) {
    try_altered_problems(problems.front(), schedules_);
    waiting.splice(waiting.begin(), problems.front());
    waiting.remove_if(go_on);
  }
  while (!waiting.empty() && !was_warned()) {
    runner_.wait_until([&] { return was_warned() || std::ranges::any_of(waiting, can_go_on); });
    waiting.remove_if(go_on);
  }
  convictions.finish();
  passed.finish();
  return stored;
}

Outcome repeat_conviction(const Run& run, const Conviction& conviction, int ordinal) {
  const auto& [which, trial] = conviction;
  const std::unique_ptr<Device> device =
      open_device({trial.is_emulated ? DeviceKind::emulator : run.manifest().device_kind, ordinal, std::nullopt});
  CaseRunner runner(*device, run, [](bool /*setting_up*/) {});
  std::vector<std::string> cubins;
  if (trial.is_disturbed) {
    const Outcome listed = runner.run(
        which,
        {.alteration = trial.alteration, .lists_kernels = true, .seconds = trial.seconds, .leeway = trial.leeway}, {});
    if (listed.status != Status::ok) return listed;
    for (const Recipe& recipe : CodeDisturber(run).code_for(which, listed.launched, device->info()).recipes)
      cubins.push_back(Builder().get(recipe).binary);
  }
  return runner.run(which, trial, cubins);
}

}  // namespace warpsweep
