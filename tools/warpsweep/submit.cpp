#include <fmt/format.h>

#include <iostream>
#include <tuple>

#include "cluster/options.hpp"
#include "cluster/shards.hpp"
#include "devices.hpp"
#include "live_job.hpp"
#include "model/text.hpp"
#include "planning.hpp"
#include "shared.hpp"
#include "store/batches.hpp"
#include "store/submission.hpp"
#include "sweeping.hpp"
#include "system/program.hpp"
#include "system/signals.hpp"

namespace warpsweep::cli {
namespace {

// Enough cases to be worth a start of the GPU and a turn in the queue, and few enough tasks for most sites' limits.
constexpr uint64_t usual_shard_size = 1000;
constexpr uint64_t most_usual_shards = 64;

std::optional<uint64_t> asked_shards(const Arguments& arguments) {
  if (!arguments.has("shards")) return {};
  const Location where{"--shards " + arguments.one("shards")};
  const int64_t count = to_integer(evaluate_constant(parse_expression({arguments.one("shards"), where})), where, "it");
  if (count < 1) where.fail("it must be at least 1");
  return count;
}

slurm::Site site_if_any(const Arguments& arguments) {
  try {
    return slurm::read_site();
  } catch (const slurm::Absent&) {
    return {};  // A dry run needs no Slurm, and a real one says what is missing when it comes to sbatch.
  } catch (const UserError& error) {
    if (!arguments.has("dry-run")) throw;
    notice(fmt::format("{}\nSo this dry run does not allow for the cluster's limits.", error.what()));
    return {};
  }
}

uint64_t shard_count(const Arguments& arguments, uint64_t cases, uint64_t limit) {
  const std::optional<uint64_t> asked = asked_shards(arguments);
  const uint64_t wanted =
      std::min(cases, asked.value_or(std::min((cases - 1) / usual_shard_size + 1, most_usual_shards)));
  if (asked && wanted > limit)
    notice(fmt::format("this cluster allows {} in an array, so each takes more cases", counted(limit, "task")));
  return std::min(wanted, limit);
}

// What a job array is to do.
struct ArrayWork {
  std::vector<PendingCases> shards;  // A search's tasks share one.
  uint64_t tasks = 0;
  std::string what;
  slurm::Site site{};
};

ArrayWork work_for(const Run& run, const Arguments& arguments) {
  const PendingCases pending = pending_cases(run, statuses_to_retry(arguments));
  const std::optional<SearchOverview> search = read_overview(run);
  if (pending.empty() && (!search || search->open_problems == 0)) return {};
  for (const Plugin& plugin : run.manifest().plugins) std::ignore = run.unchanged_file_of(plugin);
  const slurm::Site site = site_if_any(arguments);
  const auto tasks_for = [&](uint64_t cases) { return shard_count(arguments, cases, site.array_limit); };
  if (!search) {
    std::vector<PendingCases> shards = cut_into_shards(pending, tasks_for(pending.size()));
    const uint64_t tasks = shards.size();
    return {std::move(shards), tasks, counted(pending.size(), "case"), site};
  }
  const uint64_t cases = pending.size() + search->planned_cases - cases_of_shard(run, {}).size();
  if (search->open_ended_problems == 0)
    return {{pending}, tasks_for(cases), "a search of up to " + counted(cases, "case"), site};
  return {{pending}, arguments.has("shards") ? tasks_for(UINT64_MAX) : 1, "a search", site};
}

std::vector<std::string> device_words(const Arguments& arguments) {
  return arguments.has("device") ? std::vector<std::string>{"--device", arguments.one("device")}
                                 : std::vector<std::string>{};
}

// `shown` is where the run is, or in a dry run of a spec, where it would be.
std::vector<std::string> sbatch_words(const Run& run, const std::filesystem::path& shown, uint64_t number,
                                      const ArrayWork& work, const Arguments& arguments) {
  const Submission submission(shown, number);
  std::vector<std::string> words =
      sbatch_options(run.manifest(), arguments.passed_on, work.tasks, submission.folder(), work.site);
  words.insert(words.begin(), "sbatch");
  words.insert(words.end(),
               {submission.script(), program_folder() / "warpsweep", "task", absolute(shown), std::to_string(number)});
  for (const std::string& word : device_words(arguments)) words.push_back(word);
  return words;
}

// Returns once sbatch has taken the job, or with nothing left of the submission.
Job hand_in(const Submission& submission, const std::vector<PendingCases>& shards,
            const std::vector<std::string>& words) {
  submission.create(shards);
  try {
    return slurm::submit(words);
  } catch (const UserError& error) {
    submission.remove();
    throw UserError(fmt::format("{}\nNothing was submitted.", error.what()));
  }
}

// `accepted` is set as soon as a job exists.
int submit_run(Run run, const std::filesystem::path& shown, const Arguments& arguments, bool& accepted) {
  devices_for(run, arguments);
  // It is held until the job is noted. From then on Slurm says that the run is live.
  const RunLock lock = lock_or_refuse(run, {}, "submit");
  refuse_live_job(run);
  if (const std::optional<Search> search = search_asked_for(run, arguments)) {
    if (search != run.manifest().search && arguments.has("dry-run"))
      throw UserError("--dry-run changes nothing, so it cannot go with a new budget");
    run.replace_search(*search, arguments.all("set"));
  }
  const ArrayWork work = work_for(run, arguments);
  if (work.tasks == 0) {
    notice("no case is left to run");
    return exit_well;
  }
  const std::optional<Submission> last = Submission::latest(run.folder());
  const Submission submission(run.folder(), last ? last->number() + 1 : 1);
  const std::vector<std::string> words = sbatch_words(run, shown, submission.number(), work, arguments);
  const std::string what = fmt::format("{} as {}", work.what, counted(work.tasks, "task"));
  if (arguments.has("dry-run")) {
    notice(fmt::format("this would submit {}; nothing was made or submitted", what));
    std::cout << shell_line(words) << '\n';
    return exit_well;
  }

  const DeferredStop until_the_job_is_noted;
  Job job = hand_in(submission, work.shards, words);
  accepted = true;
  if (job.id.empty()) throw UserError("sbatch took the job, but gave no id that `status` could follow; see `squeue`");
  job.folder = canonical(run.folder());
  job.options = device_words(arguments);
  if (!arguments.passed_on.empty()) job.options.emplace_back("--");
  job.options.insert(job.options.end(), arguments.passed_on.begin(), arguments.passed_on.end());
  submission.set_job(job);
  std::cout << fmt::format("job {}: {}\n", job.id, what);
  if (work.site.cancels_preempted_jobs)
    notice("this cluster cancels a preempted task, and does not requeue it; submit the run again for what it leaves");
  notice(fmt::format("follow it with `{}`", command_text("status", run.folder())));
  return exit_well;
}

int submit(const Arguments& arguments) {
  bool accepted = false;
  if (const std::optional<Run> run = existing_run(arguments))
    return submit_run(*run, run->folder(), arguments, accepted);

  const DeviceKind kind = chosen_devices(arguments).kind.value_or(DeviceKind::cuda);
  const Spec spec = load_spec(arguments.operands.front(), arguments.all("set"));
  const std::filesystem::path out = arguments.one("out");
  if (!out.empty()) Run::require_vacant(out);
  const Plan plan = plan_for(spec, arguments, kind, Unbuildable::is_left_to_the_run);
  if (!has_cases(plan)) return exit_bad_result;
  if (arguments.has("dry-run")) {
    const TemporaryFolder folder;
    return submit_run(create_run(folder.path(), spec, plan, arguments, kind), out.empty() ? "results/NAME-TIME" : out,
                      arguments, accepted);
  }

  const bool is_new_folder = !exists(out);
  const Run run = create_run(out, spec, plan, arguments, kind);
  try {
    return submit_run(run, run.folder(), arguments, accepted);
  } catch (const UserError&) {
    if (!accepted) run.undo_create(is_new_folder);  // So that the same command works once its fault is mended.
    throw;
  }
}

}  // namespace

Command submit_command() {
  return {"submit",
          "SPEC|RUN",
          1,
          1,
          "Send a spec's cases, or those that a run still lacks, to Slurm as one job array.",
          {{"out", "DIR", "the new run's folder, which the nodes must see; by default results/NAME-TIME"},
           set_option(),
           plugins_option(),
           device_option(),
           {"shards", "N", "the number of tasks; by default one for each 1000 cases, up to 64"},
           retry_option(),
           {"dry-run", "", "print the sbatch command, and make nothing"}},
          submit,
          "SBATCH-OPTIONS"};
}

}  // namespace warpsweep::cli
