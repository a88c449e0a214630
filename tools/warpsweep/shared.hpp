// Options and operands that several commands take.
#pragma once

#include <filesystem>

#include "command.hpp"
#include "results/results.hpp"
#include "store/run.hpp"

namespace warpsweep::cli {

Option plugins_option();
Option set_option();
Option retry_option();

std::vector<std::filesystem::path> plugin_paths(const Arguments& arguments);
std::vector<Status> statuses_to_retry(const Arguments& arguments);
// For a command that takes a spec or a run. Empty for a spec. Refuses the options that go only with the other.
// Says so if one of the run's sources has been edited since.
std::optional<Run> existing_run(const Arguments& arguments);
// The run's search, with the budget that any --set beside its folder gives it.
std::optional<Search> search_asked_for(const Run& run, const Arguments& arguments);

// The one case whose id starts so.
Case find_case(const Run& run, const std::string& prefix);

KeptSources kept_sources_of(const Run& run);
Results read_results(const Run& run);

// A command line to copy: "warpsweep run 'my results'".
std::string command_text(const std::string& command, const std::filesystem::path& folder,
                         const std::vector<std::string>& rest = {});

}  // namespace warpsweep::cli
