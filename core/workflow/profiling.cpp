#include "workflow/profiling.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "results/phrases.hpp"
#include "store/records.hpp"
#include "system/signals.hpp"
#include "workflow/stored_runs.hpp"

namespace warpsweep {
namespace {

bool needs_profile(const Record& record) {
  return record.device.kind == DeviceKind::cuda && record.outcome.status == Status::ok && !record.outcome.profile;
}

// A profile is set against the record's time, so both must come from the same model of GPU.
Outcome profiled_outcome(const Run& run, const Devices& devices, const Record& record) {
  for (const int ordinal : ordinals_of(devices)) {
    Worker worker({.ordinal = ordinal, .timer = std::nullopt, .is_profiled = true});
    if (worker.device().name == record.device.name) return worker.outcome_of(run, record.which);
  }
  throw UserError(fmt::format("the case ran on {}, and --device gives none of those", printable(record.device.name)));
}

}  // namespace

std::vector<const Summary*> leading_cases(const Contests& contests) {
  std::vector<const Summary*> cases;
  for (const Contest& contest : contests) {
    if (contest.best != nullptr) cases.push_back(contest.best);
    if (contest.baseline != nullptr && contest.baseline != contest.best) cases.push_back(contest.baseline);
  }
  return cases;
}

bool add_profile(const Run& run, const Devices& devices, Record& record) {
  if (!needs_profile(record)) return true;
  Outcome profiled;
  try {
    profiled = profiled_outcome(run, devices, record);
  } catch (const UserError& error) {
    throw UserError(fmt::format(
        "cannot profile: {}\nThe emulator counts each line's accesses with no GPU. Give it a small size, with --set or "
        "the spec's `emulator`:\n  {}",
        error.what(), command_text("explain", run.manifest().spec_file, {"--set", "variant=" + record.which.variant})));
  }
  if (profiled.status != Status::ok) {
    notice(printable(fmt::format("{} has no profile; under the profiler it was {}: {}", full_label(record.which),
                                 to_text(profiled.status), profiled.message)));
    return false;
  }
  record.outcome.profile = std::move(profiled.profile);
  record.outcome.accesses = std::move(profiled.accesses);
  return true;
}

void keep_profiles(const Run& run, const Results& results, const Devices& devices) {
  std::vector<const Summary*> cases = leading_cases(results.contests());
  std::erase_if(cases, [](const Summary* summary) { return !needs_profile(summary->read()); });
  if (cases.empty()) return;
  const DeferredStop deferred;
  const OutliveClosedPipes notices_may_go_unread;
  notice(fmt::format("profiling {}, for `{}` and the web page", counted(cases.size(), "case"),
                     command_text("explain", run.folder())));
  RecordWriter writer(run.profiles_folder());
  try {
    for (const Summary* summary : cases) {
      if (Record record = summary->read(); add_profile(run, devices, record)) writer.append(record);
    }
  } catch (const UserError& error) {
    notice(error.what());
  }
  writer.finish();
}

}  // namespace warpsweep
