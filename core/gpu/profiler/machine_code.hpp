// The instructions that CUPTI names, and their source lines.
#pragma once

#include <map>

#include "gpu/profiler/line_table.hpp"

namespace warpsweep::cuda {

struct MachineInstruction {
  uint32_t cubin = 0;  // The low half of the cubin's checksum, which is all that some of CUPTI's records give.
  std::string function;
  uint64_t offset = 0;
  auto operator<=>(const MachineInstruction&) const = default;
};

// Keeps a copy of each cubin that this process loads from now on. Throws CountersRefused.
void keep_loaded_cubins();

// Finds source lines in the cubins that keep_loaded_cubins kept, and caches each function's line table.
class SourceLines {
 public:
  // With no line information, returns line 0 of a file that is named after the function.
  SourceLine line_of(const MachineInstruction& instruction);

 private:
  std::map<std::pair<uint32_t, std::string>, LineTable> tables_;
};

}  // namespace warpsweep::cuda
