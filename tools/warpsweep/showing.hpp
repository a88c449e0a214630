// How `run` and `task` show their progress, and a shard's result.
#pragma once

#include "workflow/sweeping.hpp"

namespace warpsweep::cli {

// A Watcher that shows the progress on stderr.
Observer show_progress(const Run& run, const Scheduler& scheduler, Workers& workers);

// Prints a shard's counts of cases by status, and returns the exit status. Only a fault in the shard's own cases fails
// the shard: one whose cases were all skipped ends well.
int finish_shard(const std::string& name, const Tally& tally);

}  // namespace warpsweep::cli
