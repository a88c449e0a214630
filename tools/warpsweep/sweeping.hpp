// Running cases in this process's workers, for `run` and `task`.
#pragma once

#include "devices.hpp"
#include "plan/plan.hpp"
#include "store/pending.hpp"

namespace warpsweep::cli {

struct WorkDone {
  uint64_t cases = 0;
  bool is_all = true;  // False if it stopped for a wall limit.
};

// Runs the `pending` cases; and in a search, this shard's part of all that are still to come. Shows its progress.
// Starts the workers if there are none, and there is something to do.
WorkDone work_through(const Run& run, const PendingCases& pending, Shard shard, const Devices& devices,
                      Workers& workers);

// Prints how these cases stand, and gives the exit status. A shard answers only for faults in its own cases, which
// may well all be skipped.
int finish_shard(const Run& run, const std::string& name, const PendingCases& pending);

// Of every case of the shard, whether it is done or not. A search's shards all have every case.
PendingCases cases_of_shard(const Run& run, const Shard& shard);

}  // namespace warpsweep::cli
