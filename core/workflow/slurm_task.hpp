// The work of one task of a Slurm job array.
#pragma once

#include "workflow/sweeping.hpp"

namespace warpsweep {

struct TaskRequest {
  std::filesystem::path folder;  // The run's folder.
  uint64_t submission = 0;
  uint64_t task = 0;
  uint64_t tasks = 0;  // How many tasks the array has. 0 if Slurm does not say.
  Devices devices;
};

// Runs the task's cases and their playoffs and audits, and counts those cases by status. Near the wall limit, requeues
// the task and throws Interrupted.
Tally work_as_task(const TaskRequest& request, const Watcher& watcher);

}  // namespace warpsweep
