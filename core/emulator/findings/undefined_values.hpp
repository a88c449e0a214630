// Follows the undefined values that a warp has shuffled from absent lanes.
#pragma once

#include "emulator/engine/kernel.hpp"

namespace warpsweep::emulator {

// Marks which lanes of each register are undefined, and spreads the marks from inputs to outputs. A marked value is a
// finding only if it reaches global memory, since many correct kernels fetch such a value and then leave it unused.
class UndefinedValues {
 public:
  [[nodiscard]] bool has_any() const { return !rows_.empty(); }
  void forget() { rows_.clear(); }
  [[nodiscard]] LaneMask lanes_in(Slot slot) const { return slot.row < rows_.size() ? rows_[slot.row].lanes : 0; }
  // The shuffle that the slot's undefined values came from.
  [[nodiscard]] CodeOffset origin_of(Slot slot) const { return slot.row < rows_.size() ? rows_[slot.row].origin : 0; }

  // Records a write to the slot: of the `written` lanes, only those in `undefined` are now undefined.
  void note(Slot slot, LaneMask written, LaneMask undefined, CodeOffset origin);
  void run_and_spread(const Instruction& instruction, Warp& warp, LaneMask lanes);
  // Throws a Finding if the instruction at `pc` has an undefined input in any of `lanes`.
  void require_defined(const Warp& warp, CodeOffset pc, LaneMask lanes) const;

 private:
  struct Row {
    LaneMask lanes = 0;
    CodeOffset origin = 0;
  };
  std::vector<Row> rows_;
};

}  // namespace warpsweep::emulator
