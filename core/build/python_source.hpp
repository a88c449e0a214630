// The Python files of a source. They are kept with its other files, and never reach the compiler.
#pragma once

#include <filesystem>

#include "model/source.hpp"

namespace warpsweep {

bool is_python_file(const std::filesystem::path& file);

// Reads the files, and the modules and packages beside them that they may import. Paths are absolute.
void add_python_files(Source& source, const std::vector<std::filesystem::path>& files);

// The Python files as JSON, for warpsweep_host/sources.py.
std::string python_part_of(const Source& source);

// The source without its Python, and with one empty file if that leaves none.
Source without_python(Source source);
bool has_compiled_part(const Source& source);

}  // namespace warpsweep
