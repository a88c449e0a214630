// Running cases in this process's workers, for `run`, `task` and `explain`.
#pragma once

#include "plan/plan.hpp"
#include "results/tally.hpp"
#include "store/pending.hpp"
#include "workflow/devices.hpp"

namespace warpsweep {

struct WorkDone {
  uint64_t cases = 0;
  bool is_all = true;  // False if the work stopped early for a wall limit.
};

// Makes the Observer that shows the workers' progress. Called once the workers have started.
using Watcher = std::function<Observer(const Run&, const Scheduler&, Workers&)>;

// Runs the `pending` cases; and in a search, this shard's part of the cases yet to be proposed. Starts the workers
// if there are none, and there is something to do.
WorkDone work_through(const Run& run, const PendingCases& pending, Shard shard, const Devices& devices,
                      Workers& workers, const Watcher& watcher);

Tally tally_of_shard(const Run& run, const PendingCases& pending);
// Every case of the shard, finished or not. Each shard of a search has all the run's cases.
PendingCases cases_of_shard(const Run& run, const Shard& shard);

}  // namespace warpsweep
