// Options and operands that several commands take.
#pragma once

#include <filesystem>

#include "command.hpp"
#include "workflow/devices.hpp"
#include "workflow/planning.hpp"
#include "workflow/stored_runs.hpp"

namespace warpsweep::cli {

Option plugins_option();
Option set_option();
Option retry_option();
Option device_option();

std::vector<std::filesystem::path> plugin_paths(const Arguments& arguments);
std::vector<Status> statuses_to_retry(const Arguments& arguments);
Devices chosen_devices(const Arguments& arguments);
// For a command whose first operand is a spec.
PlanRequest plan_request(const Arguments& arguments);
// For a command that takes a spec or a run. Empty for a spec. Refuses the options that go only with the other.
// Says so if one of the run's sources has been edited since.
std::optional<Run> existing_run(const Arguments& arguments);
}  // namespace warpsweep::cli
