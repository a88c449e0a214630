// Holding the playoffs that a run's contests still need.
#pragma once

#include "results/results.hpp"
#include "store/pending.hpp"
#include "workflow/devices.hpp"

namespace warpsweep {

// A playoff is held on a GPU of its contest's model; both functions start the workers if there are none. One that
// cannot be held gets a notice, and its contest keeps the ties that its intervals give.

// Returns the run's results after them.
Results results_after_playoffs(const Run& run, const Devices& devices, Workers& workers);

// Of the contests that have no case outside the shard.
void hold_playoffs(const Run& run, const PendingCases& shard, const Devices& devices, Workers& workers);

// For a finished search that several processes shared. The first to come here holds them all.
void hold_playoffs_of_shared_search(const Run& run, const Devices& devices, Workers& workers);

}  // namespace warpsweep
