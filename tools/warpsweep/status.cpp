#include <fmt/format.h>

#include <iostream>

#include "model/text.hpp"
#include "report/text/layout.hpp"
#include "results/tally.hpp"
#include "shared.hpp"
#include "store/batches.hpp"
#include "store/index.hpp"
#include "store/submission.hpp"
#include "workflow/live_job.hpp"

namespace warpsweep::cli {
namespace {

constexpr uint64_t most_faults_listed = 20;

constexpr size_t most_tasks_listed = 20;

// Returns whether the job may still be at work.
bool print_job(const Run& run, const Submission& submission, const Job& job) {
  std::vector<slurm::LiveTask> tasks;
  try {
    tasks = live_tasks(run);
    std::map<std::string, size_t> counts;
    for (const slurm::LiveTask& task : tasks) ++counts[task.state];
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [state, count] : counts) parts.push_back(fmt::format("{} {}", count, state));
    std::cout << fmt::format(
        "Job {}: {}\n", job.id,
        tasks.empty() ? "no task is live" : counted(tasks.size(), "live task") + ", " + join(parts, ", "));
  } catch (const UserError& error) {
    std::cout << fmt::format("Job {}: its tasks are not known, since {}\n", job.id, printable(error.what()));
  }
  std::ranges::stable_sort(tasks, {}, [](const slurm::LiveTask& task) { return task.state == "pending"; });
  for (size_t i = 0; i < std::min(tasks.size(), most_tasks_listed); ++i)
    std::cout << fmt::format("  {}  {}  {}\n", tasks[i].id, tasks[i].state, printable(tasks[i].where));
  if (tasks.size() > most_tasks_listed) std::cout << fmt::format("  and {} more\n", tasks.size() - most_tasks_listed);
  std::cout << "Its logs: " << printable((submission.folder() / "TASK.log").string()) << '\n';
  return !tasks.empty();
}

int status(const Arguments& arguments) {
  const Run run = Run::open(arguments.operands.front());
  const std::shared_ptr<const RecordIndex> records = read_index(run);
  const Tally tally = tally_of(*records, run.manifest(), read_overview(run));
  std::cout << printable(run.manifest().name) << (run.manifest().search ? ", a search, " : ", ") << to_text(tally)
            << '\n';

  uint64_t listed = 0;
  std::vector<std::string> faults;
  for (const Summary& summary : records->summaries()) {
    if (!is_fault(summary.status)) continue;
    // No retry is advised for a wrong case: the run's plugins are frozen, so the case could pass only by luck.
    const std::string name(to_text(summary.status));
    if (summary.status != Status::wrong && !contains(faults, name)) faults.push_back(name);
    if (++listed > most_faults_listed) continue;
    const Record record = summary.read();
    std::cout << "  " << outcome_line(record, full_label(record.which)) << '\n';
  }
  if (listed > most_faults_listed) std::cout << fmt::format("  and {} more\n", listed - most_faults_listed);

  const std::optional<Submission> submission = Submission::latest(run.folder());
  const std::optional<Job> job = submission ? submission->job() : std::nullopt;
  const bool has_live_job = job && print_job(run, *submission, *job);
  if (job && !job->folder.empty() && !tally.is_finished() && !Run::is_at(job->folder)) {
    std::cout << fmt::format("The run was moved here from {}. That job's tasks cannot find it, and fail.\n",
                             printable(job->folder));
  }
  const std::optional<std::string> holder = RunLock(run.folder()).holder();
  if (holder && !has_live_job) std::cout << "At work on it now: " << printable(*holder) << '\n';
  const bool is_live = has_live_job || holder;
  const auto advise = [&](const char* purpose, std::vector<std::string> options) {
    if (job) options.insert(options.end(), job->options.begin(), job->options.end());
    if (!is_live) std::cout << purpose << command_text(job ? "submit" : "run", run.folder(), options) << '\n';
  };
  if (!tally.is_finished())
    advise(run.manifest().search ? "To go on with the search: " : "To run the missing cases: ", {});
  if (!faults.empty()) advise("To try again: ", {"--retry", join(faults, ",")});
  return tally.is_well() && tally.is_finished() ? exit_well : exit_bad_result;
}

}  // namespace

Command status_command() {
  return {"status", "RUN", 1, 1, "Count a run's finished, faulty and missing cases, and show its live Slurm tasks.",
          {},       status};
}

}  // namespace warpsweep::cli
