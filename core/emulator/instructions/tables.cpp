#include "emulator/instructions/tables.hpp"

namespace warpsweep::emulator {

void decode_hint(Decoder& decoder) {
  while (!decoder.take_starting("").empty()) {
  }
  decoder.emit([](Warp&, LaneMask) {});
}

void decode_instruction(Decoder& decoder) {
  static const InstructionTable of_reals = real_instructions();
  static const InstructionTable others = [] {
    InstructionTable all;
    for (const auto table :
         {async_instructions, atomic_instructions, barrier_instructions, bit_instructions, comparing_instructions,
          converting_instructions, flow_instructions, integer_instructions, matrix_instructions, mbarrier_instructions,
          moving_instructions, texture_instructions, warp_instructions, warpgroup_instructions})
      all.merge(table());
    return all;
  }();
  const std::string& opcode = decoder.statement.opcode;
  const bool is_real = type_named(opcode.substr(opcode.rfind('.') + 1)).is_real() && of_reals.contains(decoder.name());
  const InstructionTable& table = is_real ? of_reals : others;
  if (!table.contains(decoder.name())) decoder.refuse();
  table.at(decoder.name())(decoder);
  decoder.require_all_taken();
}

}  // namespace warpsweep::emulator
