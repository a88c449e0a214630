// Slurm's own programs. Each function throws a UserError, with what the program said, if it fails.
#pragma once

#include <string>
#include <vector>

#include "model/error.hpp"
#include "model/manifest.hpp"

namespace warpsweep::slurm {

// The program is not on the PATH.
class Absent : public UserError {
 public:
  using UserError::UserError;
};

// How the cluster is set up. The defaults are for a machine with no Slurm.
struct Site {
  uint64_t array_limit = UINT64_MAX;  // The most tasks that one job array may have.
  bool schedules_gpus = true;
  bool cancels_preempted_jobs = false;  // Unless their partition or QOS says otherwise.
};
Site read_site();

// `words` start with sbatch. The id is empty if it succeeded, but its answer had none.
Job submit(const std::vector<std::string>& words);

struct LiveTask {
  std::string id;     // "1234_5".
  std::string state;  // "running", "pending"...
  std::string where;  // Its node, or why it waits.
};
std::vector<LiveTask> live_tasks(const Job& job);

// Puts the task that this process is back in the queue. Slurm then sends it SIGTERM.
void requeue_this_task();

}  // namespace warpsweep::slurm
