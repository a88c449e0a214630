#include "workflow/slurm_task.hpp"

#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "cluster/slurm.hpp"
#include "model/text.hpp"
#include "store/lock.hpp"
#include "store/submission.hpp"
#include "system/signals.hpp"
#include "workflow/crowning.hpp"
#include "workflow/one_program.hpp"

namespace warpsweep {
namespace {

constexpr uint64_t most_idle_starts = 3;

[[noreturn]] void requeue(const Submission& submission, uint64_t shard, uint64_t finished) {
  if (finished == 0 && submission.note_idle_start(shard) >= most_idle_starts)
    throw UserError(
        "this task has met its wall limit three times with no case finished; submit the run again with a longer "
        "--time");
  stop_if_asked();  // Requeuing a task that has been cancelled would undo the cancellation.
  notice(fmt::format("near the wall limit, after {}; back to the queue", counted(finished, "case")));
  try {
    slurm::requeue_this_task();
  } catch (const UserError& error) {
    stop_if_asked();  // Slurm's answer to a requeue may end scontrol itself.
    throw UserError(fmt::format("{}\nThis task cannot requeue itself; once the job has ended, submit the run again.",
                                error.what()));
  }
  throw Interrupted(SIGUSR1);
}

// The lock may still be held by `submit`, by a job whose `submit` was killed, or by an earlier start of this task on a
// node that Slurm has given up on. That earlier start may never let go, so a requeued task waits only briefly.
RunLock wait_for_lock(const Run& run, const PlanRange& range, const Submission& submission, uint64_t shard) {
  constexpr int tries_before_notice = 25;
  RunLock lock(run.folder());
  for (int tries = 1;; ++tries) {
    const std::optional<std::string> holder = lock.take(range, "task");
    if (!holder) return lock;
    if (tries == tries_before_notice) {
      const bool is_requeued = !environment("SLURM_RESTART_COUNT").empty();
      notice((is_requeued ? "going on without the lock, which is still held by " : "waiting for ") + *holder);
      if (is_requeued) return lock;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    stop_if_asked();
    if (was_warned()) requeue(submission, shard, 0);
  }
}

}  // namespace

Tally work_as_task(const TaskRequest& request, const Watcher& watcher) {
  listen_for_warning();
  const DeferredStop deferred;
  const uint64_t shard = request.task;
  const Run run = Run::open(request.folder);
  const Submission submission(run.folder(), request.submission);
  notice(fmt::format("task {} starts on {} at {}", slurm_job(), host_name(), utc_now()));

  const bool is_search = run.manifest().search.has_value();
  if (is_search && request.tasks == 0) throw UserError("`task` is for the tasks of a job array that `submit` has sent");
  const PendingCases all = is_search ? submission.pending_in_search() : submission.pending(shard);
  const PlanRange range =
      is_search ? PlanRange{shard, shard + 1} : PlanRange{all.front().position, all.back().position + 1};
  const RunLock lock = wait_for_lock(run, range, submission, shard);
  const Shard part = is_search ? Shard{shard, std::max(request.tasks, shard + 1)} : Shard{};
  Workers workers;
  const Devices devices = devices_for(run, request.devices);
  hold_to_one_program(run);
  const WorkDone done = work_through(run, still_open(run, all), part, devices, workers, watcher);
  const AuditProgress audits = done.is_all ? crown_within_shard(run, part, all, devices, workers) : AuditProgress{};
  workers.clear();
  if (!done.is_all || audits.is_cut_short) requeue(submission, shard, done.cases + audits.stored);
  return tally_of_shard(run, is_search ? cases_of_shard(run, part) : all);
}

}  // namespace warpsweep
