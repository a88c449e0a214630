// The Slurm job that may still be at work on a run.
#pragma once

#include "cluster/slurm.hpp"
#include "store/run.hpp"

namespace warpsweep::cli {

// Empty unless the run has been submitted. Throws if Slurm cannot say.
std::vector<slurm::LiveTask> live_tasks(const Run& run);
// Two jobs at once would measure cases twice.
void refuse_live_run(const Run& run);

}  // namespace warpsweep::cli
