#include "workflow/submitting.hpp"

#include <fmt/format.h>

#include <tuple>

#include "cluster/options.hpp"
#include "cluster/shards.hpp"
#include "model/text.hpp"
#include "store/batches.hpp"
#include "store/case_locks.hpp"
#include "store/submission.hpp"
#include "system/signals.hpp"
#include "workflow/live_job.hpp"
#include "workflow/stored_runs.hpp"
#include "workflow/sweeping.hpp"

namespace warpsweep {
namespace {

// Enough cases to be worth a start of the GPU and a turn in the queue, and few enough tasks for most sites' limits.
constexpr uint64_t usual_shard_size = 1000;
constexpr uint64_t most_usual_shards = 64;

slurm::Site site_if_any(const SubmitRequest& request) {
  try {
    return slurm::read_site();
  } catch (const slurm::Absent&) {
    return {};  // A dry run needs no Slurm, and a real submission reports its absence on calling sbatch.
  } catch (const UserError& error) {
    if (!request.is_dry_run) throw;
    notice(fmt::format("{}\nSo this dry run does not allow for the cluster's limits.", error.what()));
    return {};
  }
}

uint64_t shard_count(const SubmitRequest& request, uint64_t cases, uint64_t limit) {
  const std::optional<uint64_t> asked = request.shards;
  const uint64_t wanted =
      std::min(cases, asked.value_or(std::min((cases - 1) / usual_shard_size + 1, most_usual_shards)));
  if (asked && wanted > limit)
    notice(fmt::format("this cluster allows {} in an array, so each takes more cases", counted(limit, "task")));
  return std::min(wanted, limit);
}

// What a job array is to do.
struct ArrayWork {
  std::vector<PendingCases> shards;  // The cases of each task. A search's tasks all share one list.
  uint64_t tasks = 0;
  std::string what;
  slurm::Site site{};
};

ArrayWork work_for(const Run& run, const SubmitRequest& request) {
  const PendingCases pending = pending_cases(run, request.retry);
  const std::optional<SearchOverview> search = read_overview(run);
  if (pending.empty() && (!search || search->open_problems == 0)) return {};
  for (const Plugin& plugin : run.manifest().plugins) std::ignore = run.unchanged_file_of(plugin);
  const slurm::Site site = site_if_any(request);
  const auto tasks_for = [&](uint64_t cases) { return shard_count(request, cases, site.array_limit); };
  if (!search) {
    std::vector<PendingCases> shards = cut_into_shards(pending, tasks_for(pending.size()));
    const uint64_t tasks = shards.size();
    return {std::move(shards), tasks, counted(pending.size(), "case"), site};
  }
  const uint64_t cases = pending.size() + search->planned_cases - cases_of_shard(run, {}).size();
  if (search->open_ended_problems == 0)
    return {{pending}, tasks_for(cases), "a search of up to " + counted(cases, "case"), site};
  return {{pending}, request.shards ? tasks_for(UINT64_MAX) : 1, "a search", site};
}

// `shown` is where the run is, or in a dry run of a spec, where it would be.
std::vector<std::string> sbatch_words(const Run& run, const std::filesystem::path& shown, uint64_t number,
                                      const ArrayWork& work, const SubmitRequest& request) {
  const Submission submission(shown, number);
  std::vector<std::string> words =
      sbatch_options(run.manifest(), request.sbatch_options, work.tasks, submission.folder(), work.site);
  words.insert(words.begin(), "sbatch");
  words.insert(words.end(),
               {submission.script(), program_folder() / "warpsweep", "task", absolute(shown), std::to_string(number)});
  for (const std::string& word : request.task_options) words.push_back(word);
  return words;
}

// Writes the submission's files and calls sbatch. If sbatch refuses the job, removes the files and throws.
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
Submitted submit_from(Run run, const std::filesystem::path& shown, const SubmitRequest& request, bool& accepted) {
  devices_for(run, request.devices);
  // The lock is held until the job's id is stored. From then on, Slurm says whether the run is live.
  const RunLock lock = lock_or_refuse(run, {}, "submit");
  refuse_live_job(run);
  if (const std::optional<Search> search = search_with_budget(run, request.budget)) {
    if (search != run.manifest().search && request.is_dry_run)
      throw UserError("--dry-run changes nothing, so it cannot go with a new budget");
    run.replace_search(*search, request.budget);
  }
  const ArrayWork work = work_for(run, request);
  if (work.tasks == 0) return {};

  const std::optional<Submission> last = Submission::latest(run.folder());
  const Submission submission(run.folder(), last ? last->number() + 1 : 1);
  const std::vector<std::string> words = sbatch_words(run, shown, submission.number(), work, request);
  const std::string what = fmt::format("{} as {}", work.what, counted(work.tasks, "task"));
  if (request.is_dry_run) return {what, words};

  CaseLocks::clear(run);
  const DeferredStop until_the_job_is_noted;
  Job job = hand_in(submission, work.shards, words);
  accepted = true;
  if (job.id.empty()) throw UserError("sbatch took the job, but gave no id that `status` could follow; see `squeue`");
  job.folder = canonical(run.folder());
  job.options = request.task_options;
  if (!request.sbatch_options.empty()) job.options.emplace_back("--");
  job.options.insert(job.options.end(), request.sbatch_options.begin(), request.sbatch_options.end());
  submission.set_job(job);
  return {what, words, job, work.site.cancels_preempted_jobs, run.folder()};
}

}  // namespace

Submitted submit_run(const Run& run, const SubmitRequest& request) {
  bool accepted = false;
  return submit_from(run, run.folder(), request, accepted);
}

std::optional<Submitted> submit_spec(PlanRequest planning, const SubmitRequest& request) {
  const DeviceKind kind = request.devices.kind.value_or(DeviceKind::cuda);
  const Spec spec = planning.load_spec();
  const std::filesystem::path out = planning.out;
  if (!out.empty()) Run::require_vacant(out);
  const Plan plan = plan_for(spec, planning, kind, Unbuildable::is_left_to_the_run);
  if (!has_cases(plan)) return {};
  bool accepted = false;
  if (request.is_dry_run) {
    const TemporaryFolder folder;
    planning.out = folder.path();
    return submit_from(create_run(spec, plan, planning, kind), out.empty() ? "results/NAME-TIME" : out, request,
                       accepted);
  }

  const bool is_new_folder = !exists(out);
  const Run run = create_run(spec, plan, planning, kind);
  try {
    return submit_from(run, run.folder(), request, accepted);
  } catch (const UserError&) {
    if (!accepted) run.undo_create(is_new_folder);  // So that the same command works once its fault is mended.
    throw;
  }
}

}  // namespace warpsweep
