#include "report/explain.hpp"

#include <iostream>
#include <utility>

#include "planning.hpp"
#include "report/tally.hpp"
#include "runner/list_scheduler.hpp"
#include "runner/search_scheduler.hpp"
#include "runner/supervisor.hpp"
#include "shared.hpp"
#include "store/index.hpp"
#include "system/files.hpp"

namespace warpsweep::cli {
namespace {

int explain_stored(const Run& run, const Arguments& arguments) {
  if (arguments.has("set")) throw UserError("a run's plan is frozen, so --set goes only with a spec");
  if (run.manifest().device_kind != DeviceKind::emulator)
    throw UserError(run.folder().string() + " ran on a GPU, which does not count by source line; explain its spec");
  const std::optional<uint64_t> only =
      arguments.operands.size() > 1 ? std::optional(find_case(run, arguments.operands[1]).id) : std::nullopt;
  const std::shared_ptr<const RecordIndex> records = read_index(run);
  const KeptSources kept_sources = kept_sources_of(run);
  Tally tally;
  bool is_first = true;
  for (const Summary& summary : records->summaries()) {
    if (only && summary.id != *only) continue;
    tally.add(summary.status);
    if (!std::exchange(is_first, false)) std::cout << '\n';
    write_explanation(std::cout, summary.read(), kept_sources);
  }
  if (is_first) notice("there is no record to explain yet");
  return tally.is_well() ? exit_well : exit_bad_result;
}

int explain(const Arguments& arguments) {
  if (const std::optional<Run> run = existing_run(arguments)) return explain_stored(*run, arguments);
  if (arguments.operands.size() > 1)
    throw UserError("a case goes with a run's folder; narrow a spec with --set AXIS=VALUES");
  const DeviceChoice emulator{DeviceKind::emulator};
  const Spec spec = load_spec(arguments.operands.front(), arguments.all("set"));
  const Plan plan = plan_for(spec, arguments, emulator.kind, Unbuildable::is_left_to_the_run);
  if (!has_cases(plan)) return exit_bad_result;
  const TemporaryFolder folder;
  const Run run = create_run(folder.path(), spec, plan, arguments, emulator.kind);

  Workers workers;
  workers.emplace_back(emulator);
  Tally tally;
  bool is_first = true;
  const auto finished = [&](const Record& record) {
    tally.add(record.outcome.status);
    if (!std::exchange(is_first, false)) std::cout << '\n';
    write_explanation(std::cout, record);
    if (!std::cout.flush()) fail_to("write", "the output");
  };
  if (plan.search) {
    SearchScheduler scheduler(run, *plan.search, {}, {});
    scheduler.set_workers(models_of(workers));
    supervise(run, scheduler, workers, {.finished = finished});
  } else {
    ListScheduler scheduler(run, pending_cases(run, {}), models_of(workers));
    supervise(run, scheduler, workers, {.finished = finished});
  }
  return tally.is_well() ? exit_well : exit_bad_result;
}

}  // namespace

Command explain_command() {
  return {"explain",
          "SPEC|RUN [CASE]",
          1,
          2,
          "Show what each source line does to memory, from the emulator. Needs no GPU.",
          {set_option(), plugins_option()},
          explain};
}

}  // namespace warpsweep::cli
