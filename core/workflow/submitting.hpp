// Sending a run's missing cases to Slurm, as one job array.
#pragma once

#include "workflow/planning.hpp"

namespace warpsweep {

struct SubmitRequest {
  Devices devices;
  std::vector<std::string> task_options;    // The words that name those devices to `warpsweep task`.
  std::vector<std::string> sbatch_options;  // In addition to the spec's own.
  std::optional<uint64_t> shards;
  std::vector<Status> retry;
  std::vector<std::string> budget;  // Assignments that change a stored search's budget.
  bool is_dry_run = false;
};

struct Submitted {
  std::string what;                  // "1000 cases as 4 tasks". Empty if no case was left to run.
  std::vector<std::string> command;  // sbatch and its arguments.
  std::optional<Job> job{};          // Empty after a dry run.
  bool cancels_preempted_tasks = false;
  std::filesystem::path folder{};  // The run's folder, as the user would name it.
};

Submitted submit_run(const Run& run, const SubmitRequest& request);
// Plans a new run first. If sbatch refuses the job, the run's folder is removed again. Empty if the plan has no case.
std::optional<Submitted> submit_spec(PlanRequest planning, const SubmitRequest& request);

}  // namespace warpsweep
