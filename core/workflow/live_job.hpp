// Who else may be at work on a run: a Slurm job, or another process.
#pragma once

#include "cluster/slurm.hpp"
#include "store/lock.hpp"
#include "store/run.hpp"

namespace warpsweep {

// Empty unless the run has been submitted. Throws if Slurm cannot say.
std::vector<slurm::LiveTask> live_tasks(const Run& run);
// Two jobs at once would measure cases twice.
void refuse_live_job(const Run& run);
// Take it before reading what is left to do. `command` is what others are told is at work.
RunLock lock_or_refuse(const Run& run, const PlanRange& range, const std::string& command);

}  // namespace warpsweep
