// The work of one task of a job array.
#pragma once

#include "workflow/sweeping.hpp"

namespace warpsweep {

struct TaskRequest {
  std::filesystem::path folder;  // The run's.
  uint64_t submission = 0;
  uint64_t task = 0;
  uint64_t tasks = 0;  // In the array.
  Devices devices;
};

// Runs the task's cases and their playoffs, and says how those cases stand. Near the wall limit it requeues the task,
// and throws Interrupted.
Tally work_as_task(const TaskRequest& request, const Watcher& watcher);

}  // namespace warpsweep
