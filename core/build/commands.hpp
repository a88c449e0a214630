// The compilers' command lines, and the file that they are given.
#pragma once

#include "build/recipe.hpp"

namespace warpsweep {

// The path of nvcc. Throws NoCompiler.
std::string nvcc();

// The names of files within a build's folder.
constexpr const char* binary_file = "binary";
constexpr const char* dependency_file = "dependencies";
constexpr const char* kept_ptx_file = "main.ptx";
std::string main_file(const Recipe& recipe);
// The name of the link, in a build's folder, to one of the source's include folders.
std::string include_link(size_t index);

// The text of `main_file`: the macros, an #include of the source, and the generated code. A PTX source stays as it is.
std::string main_text(const Recipe& recipe);

// Makes the binary, or an emulator plugin's object, and lists the headers in `dependency_file`. Throws NoCompiler.
std::vector<std::string> compile_command(const Recipe& recipe);
// The flags with which plain nvcc makes the recipe's code from the user's own files.
std::vector<std::string> flags_for_own_build(const Recipe& recipe);
// The name of a variant library's object, in the build's folder.
std::string object_name(size_t index);
// Makes the binary of an emulator's plugin or of a variant library, from objects. Empty for any other target.
std::vector<std::string> link_command(const Recipe& recipe);

// The folders that the source's -L flags name, in which its libraries are also found when it is loaded.
std::vector<std::string> library_folders(const Source& source);
// The SDK's files and the user's libraries that the commands read, but that the compiler does not list in
// `dependency_file`.
std::vector<std::string> unlisted_files(const Recipe& recipe);

}  // namespace warpsweep
