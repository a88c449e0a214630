// A spec for a source's kernels, as far as their declarations tell.
#pragma once

#include <filesystem>
#include <string>

namespace warpsweep {

// The text of a spec that is to lie in `folder`. Throws a UserError if the file has no kernel.
std::string draft_spec(const std::filesystem::path& path, const std::filesystem::path& folder);

// YAML for a path, a flag or any other single line.
std::string yaml_word(const std::string& text);

}  // namespace warpsweep
