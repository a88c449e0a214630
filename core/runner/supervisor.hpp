// Gives a run's unfinished cases to a worker, and stores a record of each.
#pragma once

#include <functional>
#include <vector>

#include "plan/plan.hpp"
#include "runner/worker.hpp"

namespace warpsweep {

// The cases to run: those of the shard with no record, or whose status is to be retried.
struct Selection {
  Shard shard;
  std::vector<Status> retry;
};

struct Observer {
  std::function<void(uint64_t)> began = [](uint64_t /*cases_to_run*/) {};
  // As a case starts, and then a few times a second.
  std::function<void(const Case&)> running = [](const Case& /*which*/) {};
  std::function<void(const Record&)> finished;
};

// `worker` is asked for only if there is something to do. Throws Interrupted on a stop signal: the case in flight then
// has no record, and the earlier ones are safe.
void supervise(const Run& run, const Selection& selection, const std::function<Worker&()>& worker,
               const Observer& observer);

}  // namespace warpsweep
