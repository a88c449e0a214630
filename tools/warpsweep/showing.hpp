// How `run` and `task` show their work.
#pragma once

#include "workflow/sweeping.hpp"

namespace warpsweep::cli {

// A Watcher that shows the progress on stderr.
Observer show_progress(const Run& run, const Scheduler& scheduler, Workers& workers);

// Prints how a shard's cases stand, and gives the exit status. A shard answers only for faults in its own cases, which
// may well all be skipped.
int finish_shard(const std::string& name, const Tally& tally);

}  // namespace warpsweep::cli
