#include "audit/auditor.hpp"

#include <list>

#include "audit/altered_problems.hpp"
#include "audit/emulator_pass.hpp"
#include "model/index.hpp"
#include "system/signals.hpp"
#include "worker/case_runner.hpp"

namespace warpsweep {
namespace {

// A case whose audit is under way. Its last two passes wait for builds and for the emulator, while other cases go on.
class OpenAudit {
 public:
  OpenAudit(Record record, Worker& worker, TrialRunner& runner, SchedulesPass& schedules, const Spec& spec)
      : audit_(std::move(record), runner.run.manifest().measure, worker),
        altered_(runner, audit_),
        emulator_(runner, audit_, spec),
        schedules_(&schedules) {}
  OpenAudit(const OpenAudit&) = delete;
  OpenAudit& operator=(const OpenAudit&) = delete;

  // The steps, in their order.
  void start_emulating() {
    if (audit_.is_from_gpu() && audit_.needs(AuditPass::emulator))
      emulator_.start(audit_.plain_trial().alteration.contents);
  }
  void try_other_seed_and_start_building() {
    for (const OtherContents& contents : extreme_contents) altered_.start_answering(contents);
    altered_.try_other_seed_and_ends();
    if (awaits_schedules()) schedules_->is_built(altered_.code);
  }
  bool try_contents(const OtherContents& contents) { return altered_.try_contents(contents); }
  void judge_contents(const OtherContents& contents, bool has_any_case_passed) {
    const bool was_convicted = audit_.conviction().has_value();
    altered_.judge_contents(has_any_case_passed);
    // The emulator can give the line of a stray access only on the contents that led to it.
    if (!was_convicted && audit_.is_from_gpu() && audit_.cause_of_conviction() == EndCause::stray_access)
      emulator_.start(contents);
  }
  void try_starts() { altered_.try_starts(); }

  // Whether `go_on` has anything to do yet.
  bool can_go_on() { return awaits_schedules() ? schedules_->is_built(altered_.code) : emulator_.has_ended(); }
  // Makes the last passes, as far as they need no wait. Returns the record to store, once the audit is over.
  std::optional<Record> go_on() {
    if (awaits_schedules() && can_go_on()) {
      schedules_->judge(audit_, altered_.code, altered_.last_trial());
      has_had_schedules_ = true;
    }
    if (awaits_schedules() || !emulator_.has_ended()) return {};
    if (audit_.is_from_gpu()) emulator_.judge();
    return audit_.audited_record();
  }

 private:
  [[nodiscard]] bool awaits_schedules() const {
    return !has_had_schedules_ && audit_.is_from_gpu() && audit_.needs(AuditPass::schedules);
  }

  CaseAudit audit_;
  AlteredProblems altered_;
  EmulatorPass emulator_;
  SchedulesPass* schedules_;
  bool has_had_schedules_ = false;
};
using OpenAudits = std::list<OpenAudit>;

// Quick problems come first, so that their disturbed builds are ready by the time that a set-up costs much.
std::list<OpenAudits> by_problem(std::vector<Record> records, Workers& workers, TrialRunner& runner,
                                 SchedulesPass& schedules, const Spec& spec) {
  std::ranges::stable_sort(records, {}, [](const Record& record) { return time_of(record).median; });
  std::list<OpenAudits> problems;
  std::map<std::string, OpenAudits*> known;
  for (Record& record : records) {
    const auto worker = std::ranges::find(workers, record.device.name, [](Worker& one) { return one.device().name; });
    if (worker == workers.end()) continue;
    OpenAudits*& audits = known[record.device.name + key_of(*record.which.problem)];
    if (audits == nullptr) audits = &problems.emplace_back();
    audits->emplace_back(std::move(record), *worker, runner, schedules, spec);
  }
  return problems;
}

// Each step is made for all of a problem's cases before the next, so that they share its set-up.
void try_altered_problems(OpenAudits& audits) {
  for (OpenAudit& open : audits) open.try_other_seed_and_start_building();
  for (const OtherContents& contents : extreme_contents) {
    bool has_any_case_passed = false;
    for (OpenAudit& open : audits) has_any_case_passed |= open.try_contents(contents);
    for (OpenAudit& open : audits) open.judge_contents(contents, has_any_case_passed);
  }
  for (OpenAudit& open : audits) open.try_starts();
}

}  // namespace

void Auditor::store(const Record& record) {
  (record.outcome.status == Status::ok ? passed_ : convictions_).append(stamped(record));
  ++stored_;
}

void Auditor::audit(std::vector<Record> records, Workers& workers) {
  std::list<OpenAudits> problems = by_problem(std::move(records), workers, runner_, schedules_, spec_);
  for (OpenAudits& audits : problems) {
    for (OpenAudit& open : audits) open.start_emulating();
  }
  OpenAudits waiting;
  while ((!problems.empty() || !waiting.empty()) && !was_warned()) {
    if (problems.empty()) {
      runner_.wait_until([&] { return was_warned() || std::ranges::any_of(waiting, &OpenAudit::can_go_on); });
    } else {
      try_altered_problems(problems.front());
      waiting.splice(waiting.begin(), problems.front());  // They come first, while their problem is still set up.
      problems.pop_front();
    }
    for (auto open = waiting.begin(); open != waiting.end();) {
      const std::optional<Record> record = open->go_on();
      if (record) store(*record);
      open = record ? waiting.erase(open) : std::next(open);
    }
  }
  convictions_.finish();
  passed_.finish();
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
    for (const Recipe& recipe : CodeDisturber(run).code_for(which, listed.kernels, device->info()).recipes)
      cubins.push_back(Builder().get(recipe).binary);
  }
  Outcome outcome = runner.run(which, trial, cubins);
  if (outcome.cause == EndCause::doubtful_check) outcome.status = Status::wrong;
  return outcome;
}

}  // namespace warpsweep
