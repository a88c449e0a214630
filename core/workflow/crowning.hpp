// What stands between a run's records and its winners: the playoffs and the audits.
#pragma once

#include <unordered_set>

#include "plan/plan.hpp"
#include "results/results.hpp"
#include "store/pending.hpp"
#include "workflow/devices.hpp"

namespace warpsweep {

// Each function starts the workers if there are none and there is something to do. After Slurm's warning of the wall
// limit, each leaves the rest undone.

// Holds all the playoffs and audits that the run still needs, and returns its results with them.
Results crown_winners(const Run& run, const Devices& devices, Workers& workers);

struct AuditProgress {
  uint64_t stored = 0;
  bool is_cut_short = false;  // The wall limit has left some audits undone.
};

// Holds the playoffs of the contests that have no case outside the shard, and audits the shard's own best cases, among
// which any winner must be. The first process to end a shared search does all that for the whole search.
AuditProgress crown_within_shard(const Run& run, const Shard& shard, const PendingCases& cases, const Devices& devices,
                                 Workers& workers);

// Audits the best among these cases, with no playoff, until each variant's best has passed. Returns whether any failed.
bool audit_leaders(const Run& run, const std::unordered_set<uint64_t>& cases, const Devices& devices, Workers& workers);

}  // namespace warpsweep
