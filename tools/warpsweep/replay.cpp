#include <fmt/format.h>

#include <iostream>

#include "audit/auditor.hpp"
#include "model/text.hpp"
#include "python/interpreter.hpp"
#include "report/text/layout.hpp"
#include "shared.hpp"
#include "store/index.hpp"
#include "worker/case_runner.hpp"
#include "worker/worker.hpp"
#include "workflow/devices.hpp"
#include "workflow/one_program.hpp"

namespace warpsweep::cli {
namespace {

std::optional<Conviction> conviction_of(const Run& run, const Case& which) {
  const std::unordered_set<uint64_t> only{which.id};
  const std::shared_ptr<const RecordIndex> records = read_index(run, &only);
  if (records->summaries().empty()) return {};
  return records->summaries().front().read().outcome.audit.value_or(Audit{}).conviction;
}

int replay(const Arguments& arguments) {
  const Run run = Run::open(arguments.operands[0]);
  Record record{.which = find_case(run, arguments.operands[1])};
  const Devices devices = devices_for(run, chosen_devices(arguments));
  if (devices.ordinals.size() != 1) throw UserError("`replay` takes one device");
  if (!is_within_python()) {
    if (const std::string changes = changed_build_conditions(run); !changes.empty()) notice(changes);
    if (const PythonLibraries libraries = python_libraries_of(run); !libraries.empty()) {
      run_again_within_python(libraries, {"replay", absolute(run.folder()), arguments.operands[1], "--device",
                                          arguments.one("device", "auto")});
    }
  }
  if (const std::optional<Conviction> conviction = conviction_of(run, record.which)) {
    notice("repeating the trial of the audit that convicted this case");
    record.outcome = repeat_conviction(run, *conviction, devices.ordinals.front());
  } else {
    const std::unique_ptr<Device> device = open_device({*devices.kind, devices.ordinals.front(), std::nullopt});
    record.outcome = CaseRunner(*device, run, [](bool /*setting_up*/) {}).run(record.which, Purpose::replay);
  }
  std::cout << outcome_line(record, full_label(record.which)) << '\n';
  return record.outcome.status == Status::ok ? exit_well : exit_bad_result;
}

}  // namespace

Command replay_command() {
  return {
      "replay",
      "RUN CASE",
      2,
      2,
      "Launch and check one case in this process, or repeat its failed audit, for ncu, compute-sanitizer or cuda-gdb.",
      {device_option()},
      replay};
}

}  // namespace warpsweep::cli
