#include "report/explain.hpp"

#include <iostream>
#include <utility>

#include "report/ranking.hpp"
#include "runner/supervisor.hpp"
#include "shared.hpp"
#include "system/files.hpp"

namespace warpsweep::cli {
namespace {

int explain(const Arguments& arguments) {
  const DeviceChoice emulator{DeviceKind::emulator};
  const Spec spec = load_spec(arguments.operands.front(), arguments.all("set"));
  const Plan plan = plan_for(spec, arguments, emulator.kind);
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
  supervise(run, open_tickets(run, {}), workers, {.finished = finished});
  return tally.is_well() ? exit_well : exit_bad_result;
}

}  // namespace

Command explain_command() {
  return {"explain",
          "SPEC",
          1,
          1,
          "Show what each source line does to memory, from the emulator. Needs no GPU.",
          {set_option(), plugins_option()},
          explain};
}

}  // namespace warpsweep::cli
