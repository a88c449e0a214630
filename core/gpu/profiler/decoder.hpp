// What a function's machine instructions do, and which of them a stalled warp is waiting for.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/profile.hpp"

namespace warpsweep {

// The instruction that a stall is counted against, and the kind of wait, as in LineProfile::stalls.
struct Blame {
  uint64_t offset = 0;
  std::string kind;
};

// Reads the 128-bit instructions of Volta and later GPUs. NVIDIA does not document them, so their fields are known only
// from what nvdisasm prints for sm_75 to sm_120. Any instruction that it does not know is `other`.
class DecodedFunction {
 public:
  DecodedFunction(const std::string& cubin, const std::string& function);

  // Each `offset` is in bytes from the function's start.
  [[nodiscard]] Work work_at(uint64_t offset) const;
  // Whether the instruction is a load or store of under 128 bits.
  [[nodiscard]] bool is_narrow_at(uint64_t offset) const;
  // `reason` is CUPTI's. `runs_at` gives how often warps ran an instruction, to tell a loop's load from one before it.
  [[nodiscard]] Blame blame(uint64_t offset, const std::string& reason,
                            const std::function<uint64_t(uint64_t offset)>& runs_at) const;

 private:
  // A slow instruction raises one or two of six scoreboards, and a later one waits until they have fallen.
  struct Instruction {
    Work work = Work::other;
    uint64_t operands = 0;  // The instruction's first 64 bits, with its opcode.
    bool is_narrow = false;
    unsigned raises = 0, awaits = 0;  // A bit for each scoreboard.
  };

  [[nodiscard]] std::optional<size_t> awaited_by(size_t index, bool is_long,
                                                 const std::function<uint64_t(uint64_t)>& runs_at) const;

  std::vector<Instruction> code_;
};

}  // namespace warpsweep
