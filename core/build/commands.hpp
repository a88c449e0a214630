// The compilers' command lines, and the file that they are given.
#pragma once

#include "build/recipe.hpp"

namespace warpsweep {

// Within a build's folder.
constexpr const char* binary_file = "binary";
constexpr const char* dependency_file = "dependencies";
constexpr const char* definitions_file = "definitions.cpp";
constexpr const char* kept_ptx_file = "main.ptx";
std::string main_file(const Recipe& recipe);
// A link to one of the source's include folders.
std::string include_link(size_t index);

std::string main_text(const Recipe& recipe);

// It makes the binary, or for the emulator an object, and lists the headers. Throws NoCompiler.
std::vector<std::string> compile_command(const Recipe& recipe);
// For an emulator's plugin: the source of `definitions_file`, which has what that object leaves undefined, and the
// command that then makes the binary. For any other, the command is empty.
std::string definitions_text(const std::string& object);
std::vector<std::string> link_command(const Recipe& recipe);
constexpr const char* object_file = "plugin.o";

// The files of the sdk that the commands read, and the compiler does not list.
std::vector<std::string> unlisted_files(const Recipe& recipe);

}  // namespace warpsweep
