#include "emulator/findings/undefined_values.hpp"

#include <fmt/format.h>

#include "emulator/engine/warp.hpp"

namespace warpsweep::emulator {

void UndefinedValues::note(Slot slot, LaneMask written, LaneMask undefined, CodeOffset origin) {
  if (slot.row >= rows_.size()) {
    if (undefined == 0) return;
    rows_.resize(slot.row + 1);
  }
  Row& row = rows_[slot.row];
  row.lanes = (row.lanes & ~written) | undefined;
  if (undefined != 0) row.origin = origin;
}

void UndefinedValues::run_and_spread(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  Row spread;
  const auto take = [&](Slot input, LaneMask used) {
    if (const LaneMask found = lanes_in(input) & used & lanes) spread = {spread.lanes | found, origin_of(input)};
  };
  const std::vector<Slot>& inputs = instruction.inputs;
  if (instruction.spread == Instruction::Spread::from_selected_input) {
    const LaneMask first = warp.registers.lanes_with(inputs.at(2));
    take(inputs[0], first);
    take(inputs[1], ~first);
  } else {
    for (const Slot input : inputs) take(input, all_lanes);
  }
  instruction.run(warp, lanes);
  if (instruction.spread == Instruction::Spread::by_handler) return;
  for (const Slot output : instruction.outputs) note(output, lanes, spread.lanes, spread.origin);
}

void UndefinedValues::require_defined(const Warp& warp, CodeOffset pc, LaneMask lanes) const {
  for (const Slot input : warp.kernel.instructions[pc].inputs) {
    if (const LaneMask found = lanes_in(input) & lanes) {
      throw Finding{
          fmt::format("a shuffle reads a lane that is absent: it has returned, is outside the mask, or is "
                      "past the end of the block. Its value is undefined, and thread {} uses it in a write at",
                      warp.thread_in_block(first_lane(found))),
          origin_of(input), pc};
    }
  }
}

}  // namespace warpsweep::emulator
