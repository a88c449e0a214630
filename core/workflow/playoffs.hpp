// Holding the playoffs that a run still needs. A playoff times a contest's leading cases again, in turns.
#pragma once

#include "results/results.hpp"
#include "store/pending.hpp"
#include "workflow/devices.hpp"

namespace warpsweep {

// A playoff is held on a GPU of its contest's model; each function starts the workers if there are none. A playoff
// that cannot be held gets a notice, and its contest keeps the ties that its intervals give.

// Holds all the playoffs, and returns the run's results with them.
Results results_after_playoffs(const Run& run, const Devices& devices, Workers& workers);

// Holds the playoffs of the contests that have no case outside the shard.
void hold_playoffs(const Run& run, const PendingCases& shard, const Devices& devices, Workers& workers);

// For a finished search that several processes shared. The first process to call this holds all the playoffs.
void hold_playoffs_of_shared_search(const Run& run, const Devices& devices, Workers& workers);

}  // namespace warpsweep
