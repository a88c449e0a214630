// nvcc reads a megabyte of headers before any source, which for a small kernel is most of its time. A source that
// includes none of the system's headers can do without the largest, and its machine code stays the same.
#pragma once

#include <filesystem>

#include "build/recipe.hpp"

namespace warpsweep {

// Flags that define those headers' guards. If the build then fails, it must be made again without them.
std::vector<std::string> flags_to_skip_headers(const Recipe& recipe, const std::filesystem::path& toolkit_headers);

}  // namespace warpsweep
