#include "workflow/running.hpp"

#include <fmt/format.h>

#include "store/retries.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"
#include "workflow/crowning.hpp"
#include "workflow/live_job.hpp"
#include "workflow/one_program.hpp"
#include "workflow/profiling.hpp"
#include "workflow/stored_runs.hpp"

namespace warpsweep {
namespace {

// The part of the plan that a shard locks. A search's shards share all the cases, so each locks only the position of
// its own index, which keeps another process from taking the whole run.
PlanRange range_of(const Run& run, const Shard& shard) {
  if (run.manifest().search) return shard.count > 1 ? PlanRange{shard.index, shard.index + 1} : PlanRange{};
  return {shard.first(run.manifest().case_count), shard.end(run.manifest().case_count)};
}

std::optional<Results> crown_and_profile(const Run& run, const RunRequest& request, const Devices& devices,
                                         Workers& workers) {
  if (request.shard.count > 1) {
    crown_within_shard(run, request.shard, cases_of_shard(run, request.shard), devices, workers);
    return {};
  }
  Results results = crown_winners(run, devices, workers);
  if (request.keeps_profiles) {
    workers.clear();
    keep_profiles(run, results, devices);
  }
  return results;
}

}  // namespace

std::optional<Results> finish_run(Run& run, const RunRequest& request, Workers& workers, const Watcher& watcher) {
  const Shard& shard = request.shard;
  const uint64_t case_count = run.manifest().case_count;
  const std::optional<Search> search = search_with_budget(run, request.budget);
  if (search != run.manifest().search && shard.count > 1)
    throw UserError("a search's budget cannot change while shards may be at work on it; give --set without --shard");
  const RunLock lock = lock_or_refuse(run, range_of(run, shard), "run");
  try {
    refuse_live_job(run);
  } catch (const slurm::Absent&) {
    notice("this run was submitted to Slurm, which is not here to say whether its job has ended");
  }

  const Devices devices = devices_for(run, request.devices);
  hold_to_one_program(run);
  if (search) run.replace_search(*search, request.budget);
  if (request.reads_counters) run.ask_for_counters();
  std::string stored = request.resume;
  PendingCases pending =
      stored.empty() ? pending_cases(run, request.retry) : still_open(run, stored_retry(run, stored));
  std::erase_if(pending, [&](const PendingCase& item) { return !search && !shard.holds(item.position, case_count); });
  if (stored.empty() && !request.retry.empty() && !pending.empty()) stored = std::to_string(store_retry(run, pending));
  try {
    work_through(run, pending, shard, devices, workers, watcher);
    return crown_and_profile(run, request, devices, workers);
  } catch (const Interrupted&) {
    notice(fmt::format("stopped; go on with `{}`", request.command_to_go_on(stored)));
    throw;
  } catch (const FileError& error) {
    throw UserError(fmt::format("{}\nThe finished cases are kept. Once that is mended, go on with `{}`.", error.what(),
                                request.command_to_go_on(stored)));
  }
}

}  // namespace warpsweep
