#include "live_job.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "store/submission.hpp"

namespace warpsweep::cli {

std::vector<slurm::LiveTask> live_tasks(const Run& run) {
  const std::optional<Submission> last = Submission::latest(run.folder());
  const std::optional<Job> job = last ? last->job() : std::nullopt;
  return job ? slurm::live_tasks(*job) : std::vector<slurm::LiveTask>{};
}

void refuse_live_run(const Run& run) {
  constexpr double longest_submit = 120;
  const std::optional<Submission> last = Submission::latest(run.folder());
  if (last && !last->job() && last->age_in_seconds() < longest_submit)
    throw UserError("another `submit` of this run began less than two minutes ago, and has not finished");
  const std::vector<slurm::LiveTask> tasks = live_tasks(run);
  if (tasks.empty()) return;
  throw UserError(fmt::format("the run's job still has {}; wait for it, or stop it with `scancel {}`",
                              counted(tasks.size(), "live task"), last->job()->id));
}

}  // namespace warpsweep::cli
