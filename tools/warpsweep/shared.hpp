// What several commands do alike.
#pragma once

#include <filesystem>

#include "cluster/slurm.hpp"
#include "command.hpp"
#include "plan/plan.hpp"
#include "report/results.hpp"
#include "store/run.hpp"

namespace warpsweep::cli {

Option plugins_option();
Option set_option();
Option retry_option();

std::vector<std::filesystem::path> plugin_paths(const Arguments& arguments);
std::vector<Status> statuses_to_retry(const Arguments& arguments);
// For a command that takes a spec or a run. Empty for a spec. Refuses the options that go only with the other.
std::optional<Run> existing_run(const Arguments& arguments);

// Says so, if `where` has left nothing to run.
bool has_cases(const Plan& plan);
Plan plan_for(const Spec& spec, const Arguments& arguments, DeviceKind kind);
// With no `folder`, in the default one.
Run create_run(const std::filesystem::path& folder, const Spec& spec, const Plan& plan, const Arguments& arguments,
               DeviceKind kind);

Results read_results(const Run& run);

// Empty unless the run has been submitted. Throws if Slurm cannot say.
std::vector<slurm::LiveTask> live_tasks(const Run& run);
// Two jobs at once would measure cases twice.
void refuse_live_run(const Run& run);

// A command line to copy: "warpsweep run 'my results'".
std::string command_text(const std::string& command, const std::filesystem::path& folder,
                         const std::vector<std::string>& rest = {});

}  // namespace warpsweep::cli
