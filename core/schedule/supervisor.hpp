// Gives cases to workers, and stores a record of each.
#pragma once

#include <deque>
#include <functional>

#include "schedule/scheduler.hpp"
#include "worker/worker.hpp"

namespace warpsweep {

using Workers = std::deque<Worker>;

// Each worker's device name. Waits for the devices to start.
std::vector<std::string> models_of(Workers& workers);

// Callbacks through which a command shows a run's progress.
struct Observer {
  // Called as a case starts or waits for its build, and then a few times a second.
  std::function<void(const Case&)> running = [](const Case& /*which*/) {};
  // Called before `running`: how many builds are running, and how many have ended.
  std::function<void(size_t, uint64_t)> building = [](size_t /*running*/, uint64_t /*ended*/) {};
  // Called before `running` and `finished`: the best value so far in the case's problem, if the run keeps track of it.
  std::function<void(std::optional<double>)> leading = [](std::optional<double> /*best*/) {};
  std::function<void(const Record&)> finished;
};

// Runs cases until the scheduler is done, and returns how many finished. After Slurm's warning of the wall limit, no
// more cases start, and those in flight get 30 s. Throws Interrupted on a stop signal, or NoDevice. However the call
// ends, a case still in flight has no record, and the finished cases' records are safe.
uint64_t supervise(const Run& run, Scheduler& scheduler, Workers& workers, const Observer& observer);

}  // namespace warpsweep
