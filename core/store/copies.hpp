// A run's own copies of its plugins, sources and data. run.hpp reads them back.
#pragma once

#include <filesystem>

#include "model/manifest.hpp"

namespace warpsweep {

// Into the run's folder. The manifest then names the copies.
void copy_files_in(Manifest& manifest, const std::filesystem::path& folder);

}  // namespace warpsweep
