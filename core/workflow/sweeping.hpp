// Running cases in this process's workers, for `run` and `task`.
#pragma once

#include "plan/plan.hpp"
#include "results/tally.hpp"
#include "store/pending.hpp"
#include "workflow/devices.hpp"

namespace warpsweep {

struct WorkDone {
  uint64_t cases = 0;
  bool is_all = true;  // False if it stopped for a wall limit.
};

// Is called once the workers have started, and gives the observer that shows their progress.
using Watcher = std::function<Observer(const Run&, const Scheduler&, Workers&)>;

// Runs the `pending` cases; and in a search, this shard's part of all that are still to come. Starts the workers if
// there are none, and there is something to do.
WorkDone work_through(const Run& run, const PendingCases& pending, Shard shard, const Devices& devices,
                      Workers& workers, const Watcher& watcher);

Tally tally_of_shard(const Run& run, const PendingCases& pending);
// Of every case of the shard, whether it is done or not. A search's shards all have every case.
PendingCases cases_of_shard(const Run& run, const Shard& shard);

}  // namespace warpsweep
