// What several commands do alike.
#pragma once

#include <filesystem>

#include "command.hpp"
#include "device/device.hpp"
#include "plan/plan.hpp"
#include "report/results.hpp"
#include "store/run.hpp"

namespace warpsweep::cli {

Option plugins_option();
Option set_option();
Option device_option();

std::vector<std::filesystem::path> plugin_paths(const Arguments& arguments);
// Empty for `auto`.
std::optional<DeviceChoice> chosen_device(const Arguments& arguments);
// A run keeps to the kind of device that it was planned for.
DeviceChoice device_for(const Run& run, const Arguments& arguments);

// Says so, if `where` has left nothing to run.
bool has_cases(const Plan& plan);
Plan plan_for(const Spec& spec, const Arguments& arguments, DeviceKind kind);
// With no `folder`, in the default one.
Run create_run(const std::filesystem::path& folder, const Spec& spec, const Plan& plan, const Arguments& arguments,
               DeviceKind kind);

Results read_results(const Run& run);

// A command line to copy: "warpsweep run 'my results'".
std::string command_text(const std::string& command, const std::filesystem::path& folder, const std::string& rest = "");

}  // namespace warpsweep::cli
