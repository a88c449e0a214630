// Who else may be at work on a run: a Slurm job, or another process.
#pragma once

#include "cluster/slurm.hpp"
#include "store/lock.hpp"
#include "store/run.hpp"

namespace warpsweep {

// Empty unless the run has been submitted. Throws if Slurm cannot say.
std::vector<slurm::LiveTask> live_tasks(const Run& run);
// Throws a UserError if the run's job still has live tasks, since two jobs at once would measure cases twice.
void refuse_live_job(const Run& run);
// Locks the range, or throws a UserError that names the holder. Take the lock before reading which cases are left.
// `command` is the name that other processes will show for this holder.
RunLock lock_or_refuse(const Run& run, const PlanRange& range, const std::string& command);

}  // namespace warpsweep
