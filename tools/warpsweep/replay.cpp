#include <fmt/format.h>

#include <iostream>

#include "model/text.hpp"
#include "report/text/layout.hpp"
#include "shared.hpp"
#include "worker/case_runner.hpp"
#include "worker/worker.hpp"
#include "workflow/devices.hpp"

namespace warpsweep::cli {
namespace {

int replay(const Arguments& arguments) {
  const Run run = Run::open(arguments.operands[0]);
  Record record{.which = find_case(run, arguments.operands[1])};
  const Devices devices = devices_for(run, chosen_devices(arguments));
  if (devices.ordinals.size() != 1) throw UserError("`replay` takes one device");
  const std::unique_ptr<Device> device = open_device({*devices.kind, devices.ordinals.front(), std::nullopt});
  CaseRunner runner(*device, run, [](bool /*setting_up*/) {});
  record.outcome = runner.run(record.which, Purpose::replay);
  std::cout << outcome_line(record, full_label(record.which)) << '\n';
  return record.outcome.status == Status::ok ? exit_well : exit_bad_result;
}

}  // namespace

Command replay_command() {
  return {"replay",
          "RUN CASE",
          2,
          2,
          "Launch and check one case in this process, for ncu, compute-sanitizer or cuda-gdb.",
          {device_option()},
          replay};
}

}  // namespace warpsweep::cli
