// What is wrong with a file, where the loader would crash or mislead.
#pragma once

#include <filesystem>

namespace warpsweep {

// Throws with the cause, if the file is no ELF file for this machine or is cut short.
void require_whole_library(const std::filesystem::path& file);

}  // namespace warpsweep
