// Follows the registers of a warp that a wgmma has yet to write.
#pragma once

#include "emulator/engine/kernel.hpp"

namespace warpsweep::emulator {

// Marks each register with the group of products that it waits for, and spreads the marks from inputs to outputs. nvcc
// copies sums freely, and ptxas takes those copies away again. Any other use gets a note, since the compiler may have
// moved it there, and is a fault if its value reaches memory before the wait.
class SumsInFlight {
 public:
  [[nodiscard]] bool has_any() const { return last_group_ > awaited_groups_; }

  // Groups count from 1.
  void mark(Slot slot, uint64_t group, CodeOffset origin);
  void note_wait(uint64_t groups) { awaited_groups_ = std::max(awaited_groups_, groups); }
  // Call before the instruction runs. Throws a Finding.
  void follow(const Instruction& instruction, Warp& warp);

 private:
  struct Mark {
    uint64_t group = 0;
    CodeOffset origin = 0;
  };

  std::vector<Mark> rows_;
  uint64_t last_group_ = 0, awaited_groups_ = 0;
};

}  // namespace warpsweep::emulator
