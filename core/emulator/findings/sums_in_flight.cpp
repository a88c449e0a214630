#include "emulator/findings/sums_in_flight.hpp"

#include "emulator/engine/cluster.hpp"

namespace warpsweep::emulator {

void SumsInFlight::mark(Slot slot, uint64_t group, CodeOffset origin) {
  if (slot.row >= rows_.size()) rows_.resize(slot.row + 1);
  rows_[slot.row] = {group, origin};
  last_group_ = std::max(last_group_, group);
}

void SumsInFlight::follow(const Instruction& instruction, Warp& warp) {
  if (instruction.is_product) return;
  Mark latest;
  for (const Slot input : instruction.inputs) {
    if (input.row < rows_.size() && rows_[input.row].group > latest.group) latest = rows_[input.row];
  }
  if (latest.group > awaited_groups_ && !instruction.is_move) {
    const auto pc = static_cast<CodeOffset>(&instruction - warp.kernel.instructions.data());
    if (instruction.outputs.empty())
      throw Finding{"sums are stored before any wgmma.wait_group has waited for the wgmma at", pc, latest.origin};
    warp.cluster.add_note(NoteKind::use_before_wait, pc, latest.origin);
  }
  for (const Slot output : instruction.outputs) mark(output, latest.group, latest.origin);
}

}  // namespace warpsweep::emulator
