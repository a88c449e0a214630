// Follows what a warp has shuffled from absent lanes. It is a finding only if such a value reaches global memory, since
// many right kernels fetch one and then leave it unused.
#pragma once

#include "emulator/engine/kernel.hpp"

namespace warpsweep::emulator {

class UndefinedValues {
 public:
  [[nodiscard]] bool has_any() const { return !rows_.empty(); }
  void forget() { rows_.clear(); }
  [[nodiscard]] LaneMask lanes_in(Slot slot) const { return slot.row < rows_.size() ? rows_[slot.row].lanes : 0; }
  // The shuffle that they came from.
  [[nodiscard]] CodeOffset origin_of(Slot slot) const { return slot.row < rows_.size() ? rows_[slot.row].origin : 0; }

  // Of the lanes that were `written`, those that are now `undefined`.
  void note(Slot slot, LaneMask written, LaneMask undefined, CodeOffset origin);
  void run_and_spread(const Instruction& instruction, Warp& warp, LaneMask lanes);
  // Throws a Finding if the instruction at `pc` has such an input in one of these lanes.
  void require_defined(const Warp& warp, CodeOffset pc, LaneMask lanes) const;

 private:
  struct Row {
    LaneMask lanes = 0;
    CodeOffset origin = 0;
  };
  std::vector<Row> rows_;
};

}  // namespace warpsweep::emulator
