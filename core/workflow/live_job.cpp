#include "workflow/live_job.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "store/submission.hpp"

namespace warpsweep {

std::vector<slurm::LiveTask> live_tasks(const Run& run) {
  const std::optional<Submission> last = Submission::latest(run.folder());
  const std::optional<Job> job = last ? last->job() : std::nullopt;
  return job ? slurm::live_tasks(*job) : std::vector<slurm::LiveTask>{};
}

void refuse_live_job(const Run& run) {
  const std::vector<slurm::LiveTask> tasks = live_tasks(run);
  if (tasks.empty()) return;
  throw UserError(fmt::format("the run's job still has {}; wait for it, or stop it with `scancel {}`",
                              counted(tasks.size(), "live task"), Submission::latest(run.folder())->job()->id));
}

RunLock lock_or_refuse(const Run& run, const PlanRange& range, const std::string& command) {
  RunLock lock(run.folder());
  const std::optional<std::string> holder = lock.take(range, command);
  if (!holder) return lock;
  // A job's tasks hold locks too, and the advice for those is to cancel the job.
  try {
    refuse_live_job(run);
  } catch (const slurm::Absent&) {
    // The holder is named below.
  }
  throw UserError(fmt::format("{} is already at work on these cases of {}; wait for it, or stop it", *holder,
                              run.folder().string()));
}

}  // namespace warpsweep
