// Gives cases to workers, and stores a record of each.
#pragma once

#include <deque>
#include <functional>

#include "schedule/scheduler.hpp"
#include "worker/worker.hpp"

namespace warpsweep {

using Workers = std::deque<Worker>;

// Each one's device name. It waits for them to start.
std::vector<std::string> models_of(Workers& workers);

struct Observer {
  // As a case starts or waits for its build, and then a few times a second.
  std::function<void(const Case&)> running = [](const Case& /*which*/) {};
  // Called before `running`: how many builds are running, and how many have ended.
  std::function<void(size_t, uint64_t)> building = [](size_t /*running*/, uint64_t /*ended*/) {};
  // Called before `running` and `finished`: the best value so far in the case's problem, if the run keeps track of it.
  std::function<void(std::optional<double>)> leading = [](std::optional<double> /*best*/) {};
  std::function<void(const Record&)> finished;
};

// Returns how many cases it finished. The scheduler is then done, unless it was warned of a wall limit: it then starts
// no more, and gives those in flight 30 s. Throws Interrupted on a stop signal, or NoDevice. However it ends, a case in
// flight has no record, and the earlier ones are safe.
uint64_t supervise(const Run& run, Scheduler& scheduler, Workers& workers, const Observer& observer);

}  // namespace warpsweep
