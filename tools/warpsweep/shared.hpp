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
Option variant_option();
Option winners_of_option();

std::vector<std::filesystem::path> plugin_paths(const Arguments& arguments);
// The option's value, such as 3%, as a share.
double percentage(const Arguments& arguments, const std::string& option);
std::vector<Status> statuses_to_retry(const Arguments& arguments);
Devices chosen_devices(const Arguments& arguments);
// For a command whose first operand is a spec.
PlanRequest plan_request(const Arguments& arguments);
// Opens the run that the first operand names. Empty if the operand is a spec. Refuses a spec's options with a run, and
// a run's options with a spec. Gives a notice for each source that has been edited since the run copied it.
std::optional<Run> existing_run(const Arguments& arguments);
}  // namespace warpsweep::cli
