// The PTX that nvcc has put in a shared library.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpsweep {

// For each of the library's source files, the latest PTX that a GPU of this compute capability can run, if the file has
// any. Throws a UserError if the bytes are no ELF file.
std::vector<std::string> ptx_in_library(std::string bytes, uint32_t compute_capability);

}  // namespace warpsweep
