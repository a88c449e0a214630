// The compilers' command lines, and the file that they are given.
#pragma once

#include "build/recipe.hpp"

namespace warpsweep {

// Within a build's folder.
constexpr const char* binary_file = "binary";
constexpr const char* dependency_file = "dependencies";
constexpr const char* kept_ptx_file = "main.ptx";
std::string main_file(const Recipe& recipe);
// A link to one of the source's include folders.
std::string include_link(size_t index);

std::string main_text(const Recipe& recipe);

// It makes the binary, or for the emulator an object, and lists the headers. Throws NoCompiler.
std::vector<std::string> compile_command(const Recipe& recipe);
// Makes the binary of an emulator's plugin from its object. Empty for any other target.
std::vector<std::string> link_command(const Recipe& recipe);

// The files of the sdk that the commands read, and the compiler does not list.
std::vector<std::string> unlisted_files(const Recipe& recipe);

}  // namespace warpsweep
