// A spec's flags for the compiler.
#pragma once

#include <filesystem>
#include <vector>

#include "spec/text.hpp"

namespace warpsweep {

struct Flags {
  std::vector<std::filesystem::path> include_folders;  // The user's own, whose headers a run keeps.
  std::vector<std::filesystem::path> pre_includes;     // The user's own headers that -include names.
  std::vector<std::string> words;                      // The rest, with -D and its value as one, and paths absolute.
};

// Relative paths are from `folder`. Throws a UserError at a flag that cannot be passed on.
Flags read_flags(const std::vector<Text>& flags, const std::filesystem::path& folder);

// Whether the folder is the system's or the toolkit's, and so holds no header of the user's.
bool holds_system_headers(const std::filesystem::path& folder);

// The #define line that does what a -D flag does.
std::string definition_for(const std::string& flag);

// nvcc gives its words to a shell, so no other may be on its command line.
bool is_plain_word(std::string_view word);

// It names the GPU to build for where there is none to ask.
constexpr std::string_view architecture_flag = "-arch=";

}  // namespace warpsweep
