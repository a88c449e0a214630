#include <iostream>
#include <utility>

#include "report/text/explanation.hpp"
#include "report/text/side_by_side.hpp"
#include "shared.hpp"
#include "store/index.hpp"
#include "system/files.hpp"
#include "workflow/case_choice.hpp"
#include "workflow/one_program.hpp"
#include "workflow/profiling.hpp"
#include "workflow/sweeping.hpp"

namespace warpsweep::cli {
namespace {

int explain_stored(const Run& run, const Arguments& arguments) {
  if (arguments.has("set")) throw UserError("a run's plan is frozen, so --set goes only with a spec");
  const Devices devices = devices_for(run, chosen_devices(arguments));
  require_same_program(run);
  const std::shared_ptr<const RecordIndex> index = read_index(run);
  const std::vector<Subject> subjects =
      subjects_of(run, *index, {arguments.operands.begin() + 1, arguments.operands.end()});
  if (subjects.empty()) notice("there is no record to explain yet");
  const KeptSources kept_sources = kept_sources_of(run);
  Tally tally;
  bool is_first = true, are_all_profiled = true;
  const auto start_paragraph = [&]() -> std::ostream& {
    return std::cout << (std::exchange(is_first, false) ? "" : "\n");
  };
  for (const Subject& subject : subjects) {
    std::vector<Record> records;
    for (const Summary* summary : subject) {
      tally.add(summary->status);
      Record record = summary->read();
      const bool is_profiled = add_profile(run, devices, record);
      are_all_profiled &= is_profiled;
      if (is_profiled) records.push_back(std::move(record));
    }
    if (std::ranges::count(records, Status::ok, [](const Record& one) { return one.outcome.status; }) == 2) {
      write_side_by_side(start_paragraph(), records[0], records[1], kept_sources);
    } else {
      for (const Record& record : records) write_explanation(start_paragraph(), record, kept_sources);
    }
    if (!std::cout.flush()) fail_to("write", "the output");
  }
  return tally.is_well() && are_all_profiled ? exit_well : exit_bad_result;
}

int explain(const Arguments& arguments) {
  if (const std::optional<Run> run = existing_run(arguments)) return explain_stored(*run, arguments);
  if (arguments.operands.size() > 1 && std::filesystem::exists(arguments.operands.front()))
    throw UserError("a case goes with a run's folder; narrow a spec with --set AXIS=VALUES");
  if (chosen_devices(arguments).kind == DeviceKind::cuda)
    throw UserError("a spec is explained on the emulator; for a GPU, `run` it and then explain the run's folder");
  const TemporaryFolder folder;
  PlanRequest request = plan_request(arguments);
  request.out = folder.path();
  const Devices emulator{DeviceKind::emulator};
  Workers workers;
  const std::optional<Run> run = start_run(request, emulator, false, workers);
  if (!run) return exit_bad_result;

  Tally tally;
  bool is_first = true;
  const auto finished = [&](const Record& record) {
    tally.add(record.outcome.status);
    if (!std::exchange(is_first, false)) std::cout << '\n';
    write_explanation(std::cout, record);
    if (!std::cout.flush()) fail_to("write", "the output");
  };
  work_through(*run, pending_cases(*run, {}), {}, emulator, workers,
               [&](const Run&, const Scheduler&, Workers&) { return Observer{.finished = finished}; });
  return tally.is_well() ? exit_well : exit_bad_result;
}

}  // namespace

Command explain_command() {
  return {"explain",
          "SPEC|RUN [CASE [CASE]]",
          1,
          3,
          "Say why cases are slow, by source line. CASE is an id, a variant, best or baseline. A spec needs no GPU.",
          {set_option(), plugins_option(), device_option()},
          explain};
}

}  // namespace warpsweep::cli
