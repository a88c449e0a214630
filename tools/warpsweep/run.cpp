#include <fmt/format.h>

#include <iostream>

#include "live_job.hpp"
#include "planning.hpp"
#include "playoffs.hpp"
#include "profiling.hpp"
#include "report/text/table.hpp"
#include "shared.hpp"
#include "store/retries.hpp"
#include "strict.hpp"
#include "sweeping.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"

namespace warpsweep::cli {
namespace {

// A job that was given no working GPU should fail, not fill a run with emulated cases.
void fall_back_to_emulator(const NoDevice& error, Workers& workers) {
  if (!slurm_job().empty())
    throw NoDevice(std::string(error.what()) + "; ask Slurm for a GPU, or pass --device emulator");
  notice(std::string(error.what()) + "; using the emulator, which verifies and counts but gives no times");
  workers.clear();
  start_workers({DeviceKind::emulator}, workers);
}

// No folder is made unless the devices start.
std::optional<Run> plan_anew(const Arguments& arguments, Workers& workers) {
  Devices devices = chosen_devices(arguments);
  Spec spec = load_spec(arguments.operands.front(), arguments.all("set"));
  spec.measure.counters |= arguments.has("counters");
  devices.timer = spec.measure.timer;
  if (arguments.has("out")) Run::require_vacant(arguments.one("out"));
  start_workers(devices, workers);
  try {
    if (!devices.kind) workers.front().device();
  } catch (const NoDevice& error) {
    fall_back_to_emulator(error, workers);
  }
  const DeviceKind kind = devices.kind ? *devices.kind : workers.front().device().kind;
  const bool builds_for_gpu = kind == DeviceKind::cuda && !(spec.descriptions.empty() && spec.plugin_sources.empty());
  const Plan plan = plan_for(spec, arguments, kind, Unbuildable::is_left_to_the_run,
                             builds_for_gpu ? &workers.front().device() : nullptr);
  if (!has_cases(plan)) return {};
  for (Worker& worker : workers) worker.device();
  return create_run(arguments.one("out"), spec, plan, arguments, kind, !devices.kind && kind == DeviceKind::emulator);
}

// A search's shards share its cases, so each holds a place of its own, which only keeps others from taking the whole
// run.
PlanRange range_of(const Run& run, const Shard& shard) {
  if (run.manifest().search) return shard.count > 1 ? PlanRange{shard.index, shard.index + 1} : PlanRange{};
  return {shard.first(run.manifest().case_count), shard.end(run.manifest().case_count)};
}

// `retry` is the number of a stored list of cases to retry, or empty.
std::string command_to_go_on(const Run& run, const Arguments& arguments, const std::string& retry) {
  std::vector<std::string> options;
  for (const std::string name : {"shard", "device", "counters", "explain", "strict", "retry"}) {
    for (const std::string& value : arguments.all(name)) {
      options.push_back("--" + name);
      if (!value.empty()) options.push_back(value);
    }
  }
  if (!retry.empty()) options.insert(options.end(), {"--resume", retry});
  return command_text("run", run.folder(), options);
}

int run(const Arguments& arguments) {
  const Shard shard = arguments.has("shard") ? parse_shard(arguments.one("shard")) : Shard{};
  if (shard.count > 1 && arguments.has("explain"))
    throw UserError("a shard does not know the winners; once all have ended, use `warpsweep run RUN --explain`");
  const std::vector<Status> retry = statuses_to_retry(arguments);
  Workers workers;
  std::optional<Run> run = existing_run(arguments);
  if (!run) run = plan_anew(arguments, workers);
  if (!run) return exit_bad_result;
  const uint64_t case_count = run->manifest().case_count;
  const std::optional<Search> search = search_asked_for(*run, arguments);
  if (search != run->manifest().search && shard.count > 1)
    throw UserError("a search's budget cannot change while shards may be at work on it; give --set without --shard");
  const RunLock lock = lock_or_refuse(*run, range_of(*run, shard), "run");
  try {
    refuse_live_job(*run);
  } catch (const slurm::Absent&) {
    notice("this run was submitted to Slurm, which is not here to say whether its job has ended");
  }

  const Devices devices = devices_for(*run, arguments);
  if (search) run->replace_search(*search, arguments.all("set"));
  if (arguments.has("counters")) run->ask_for_counters();
  std::string stored = arguments.one("resume");
  PendingCases pending = stored.empty() ? pending_cases(*run, retry) : still_open(*run, stored_retry(*run, stored));
  std::erase_if(pending, [&](const PendingCase& item) { return !search && !shard.holds(item.position, case_count); });
  if (stored.empty() && !retry.empty() && !pending.empty()) stored = std::to_string(store_retry(*run, pending));
  Results results;
  try {
    work_through(*run, pending, shard, devices, workers);
    if (shard.count > 1 && search) {
      hold_playoffs_of_shared_search(*run, devices, workers);
    } else if (shard.count > 1) {
      hold_playoffs(*run, cases_of_shard(*run, shard), devices, workers);
    } else {
      results = results_after_playoffs(*run, devices, workers);
      if (arguments.has("explain")) {
        workers.clear();
        keep_profiles(*run, results, devices);
      }
    }
  } catch (const Interrupted&) {
    notice(fmt::format("stopped; go on with `{}`", command_to_go_on(*run, arguments, stored)));
    throw;
  } catch (const FileError& error) {
    throw UserError(fmt::format("{}\nThe finished cases are kept. Once that is mended, go on with `{}`.", error.what(),
                                command_to_go_on(*run, arguments, stored)));
  }
  if (shard.count > 1) {
    const int status =
        finish_shard(*run, fmt::format("shard {}/{}", shard.index, shard.count), cases_of_shard(*run, shard));
    return strict_status(arguments, status, doubts_about(run->manifest(), run->folder()));
  }

  write_table(std::cout, results, Detail::summary);
  std::cout.flush();
  notice(fmt::format("see it again with `{}`", command_text("report", run->folder())));
  return strict_status(arguments, results.is_well() ? exit_well : exit_bad_result, doubts_about(results));
}

}  // namespace

Command run_command() {
  return {"run",
          "SPEC|RUN",
          1,
          1,
          "Verify and time each case of a spec, or those that a run still lacks.",
          {{"out", "DIR", "the new run's folder; by default results/NAME-TIME"},
           set_option(),
           plugins_option(),
           device_option(),
           {"counters", "", "also read the hardware's counters, in a launch of their own"},
           {"explain", "", "also profile each problem's winner and baseline, for `explain` and the web page"},
           {"shard", "I/N", "run only part I, from 0, of the plan cut into N"},
           strict_option(),
           retry_option(),
           {"resume", "N", "go on with an interrupted --retry, which printed this number"}},
          run};
}

}  // namespace warpsweep::cli
