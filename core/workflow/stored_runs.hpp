// What several commands need from a run folder.
#pragma once

#include "results/results.hpp"
#include "store/run.hpp"

namespace warpsweep {

Results read_results(const Run& run);
// `records` are all of the run's, and have been read already.
Results results_of(const Run& run, std::shared_ptr<const RecordIndex> records);
KeptSources kept_sources_of(const Run& run);
// The one case whose id starts with the prefix.
Case find_case(const Run& run, const std::string& prefix);
// The run's search, with the budget that assignments such as "search.cases=400" give it. Empty if the run is no search.
std::optional<Search> search_with_budget(const Run& run, const std::vector<std::string>& assignments);
// Gives a notice for each source that has been edited since the run copied it.
void tell_of_edited_sources(const Run& run);

// A command line to copy: "warpsweep run 'my results'".
std::string command_text(const std::string& command, const std::filesystem::path& folder,
                         const std::vector<std::string>& rest = {});

}  // namespace warpsweep
