// The options that sbatch is given.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cluster/slurm.hpp"
#include "model/error.hpp"
#include "model/manifest.hpp"

namespace warpsweep {

// Slurm warns a task this long before its wall limit, or up to a minute earlier.
constexpr int warning_seconds = 90;

// Refuses an option that `submit` must set itself.
void require_open_option(const std::string& option, const Location& where);

// Our defaults, then the spec's options, then those `given` on the command line, then what a task depends on.
// Of two, sbatch takes the later.
std::vector<std::string> sbatch_options(const Manifest& manifest, const std::vector<std::string>& given, uint64_t tasks,
                                        const std::filesystem::path& log_folder, const slurm::Site& site);

}  // namespace warpsweep
