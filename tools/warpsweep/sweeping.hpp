// Running cases in this process's workers, for `run` and `task`.
#pragma once

#include "devices.hpp"
#include "store/pending.hpp"

namespace warpsweep::cli {

// Shows its progress. Starts the workers if there are none, and there is something to do. Returns how many it finished.
uint64_t work_through(const Run& run, const PendingCases& pending, const Devices& devices, Workers& workers);

// Prints how these cases stand, and gives the exit status. A shard answers only for faults in its own cases, which
// may well all be skipped.
int finish_shard(const Run& run, const std::string& name, const PendingCases& pending);

}  // namespace warpsweep::cli
