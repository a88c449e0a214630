// The instructions that CUPTI names, and their source lines.
#pragma once

#include <map>

#include "gpu/profiler/decoder.hpp"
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

// Reads the functions of the cubins that keep_loaded_cubins kept, each once.
class MachineCode {
 public:
  // With no line information, returns line 0 of a file that is named after the function.
  SourceLine line_of(const MachineInstruction& instruction);
  const DecodedFunction& function_of(const MachineInstruction& instruction) { return read(instruction).decoded; }

 private:
  struct Function {
    LineTable lines;
    DecodedFunction decoded;
  };
  const Function& read(const MachineInstruction& instruction);

  std::map<std::pair<uint32_t, std::string>, Function> functions_;
};

}  // namespace warpsweep::cuda
