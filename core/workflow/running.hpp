// Taking a run, or one shard of it, to its end: the cases, and then the playoffs, audits and profiles.
#pragma once

#include "results/results.hpp"
#include "workflow/sweeping.hpp"

namespace warpsweep {

struct RunRequest {
  Shard shard;
  Devices devices;
  std::vector<Status> retry;        // Cases that ended with one of these statuses are run again.
  std::string resume;               // The number of an interrupted retry, or empty.
  std::vector<std::string> budget;  // Assignments that change a search's budget.
  bool reads_counters = false, keeps_profiles = false;
  // Makes the command line that resumes an interrupted run. `retry` is the number of the stored retry, or empty.
  std::function<std::string(const std::string& retry)> command_to_go_on;
};

// Returns the run's results, or nothing for one shard of several. Starts the workers if there are none.
std::optional<Results> finish_run(Run& run, const RunRequest& request, Workers& workers, const Watcher& watcher);

}  // namespace warpsweep
