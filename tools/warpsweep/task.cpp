#include <fmt/format.h>

#include <charconv>

#include "shared.hpp"
#include "showing.hpp"
#include "system/host.hpp"
#include "workflow/slurm_task.hpp"

namespace warpsweep::cli {
namespace {

uint64_t number_from(const std::string& text) {
  uint64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{})
    throw UserError("`task` is for the tasks of a job array that `submit` has sent");
  return number;
}

int task(const Arguments& arguments) {
  try {
    const std::string tasks = environment("SLURM_ARRAY_TASK_COUNT");
    const TaskRequest request{arguments.operands[0], number_from(arguments.operands[1]),
                              number_from(environment("SLURM_ARRAY_TASK_ID")), tasks.empty() ? 0 : number_from(tasks),
                              chosen_devices(arguments)};
    return finish_shard("task " + slurm_job(), work_as_task(request, show_progress));
  } catch (const std::runtime_error&) {
    if (Run::is_at(arguments.operands[0])) throw;
    throw UserError(fmt::format(
        "the run is no longer at {}: it was moved or deleted during its job, or this node does not mount that folder. "
        "Its finished cases are kept; `warpsweep submit` it again from where it is",
        arguments.operands[0]));
  }
}

}  // namespace

Command task_command() {
  return {"task",
          "RUN N",
          2,
          2,
          "What a Slurm task runs, for a run's Nth submission. `submit` starts it.",
          {device_option()},
          task};
}

}  // namespace warpsweep::cli
