// Finds out what a source needs in order to compile.
#pragma once

#include <filesystem>

#include "model/source.hpp"

namespace warpsweep {

struct BuildableSource {
  Source source;
  std::vector<std::filesystem::path> include_folders{};  // Folders near the file that hold headers which it includes.
  std::string missing_header{};                          // One that no folder near the file holds.
  std::vector<std::string> undefined_names{};
  bool has_compiler = true;
};

// Compiles the file, again for each header that it finds missing.
BuildableSource make_buildable(const std::filesystem::path& file);

}  // namespace warpsweep
