// Which function decodes which instruction. To add an instruction, give it a line in the table of its kind.
#pragma once

#include "emulator/engine/decoder.hpp"

namespace warpsweep::emulator {

using InstructionTable = std::map<std::string_view, void (*)(Decoder&)>;

// For a statement whose type is real. Names such as `add` are both in this table and in another.
InstructionTable real_instructions();

InstructionTable async_instructions();
InstructionTable atomic_instructions();
InstructionTable barrier_instructions();
InstructionTable bit_instructions();
InstructionTable comparing_instructions();
InstructionTable converting_instructions();
InstructionTable flow_instructions();
InstructionTable integer_instructions();
InstructionTable matrix_instructions();
InstructionTable mbarrier_instructions();
InstructionTable moving_instructions();
InstructionTable texture_instructions();
InstructionTable warp_instructions();
InstructionTable warpgroup_instructions();

// For an instruction that does nothing here, such as a prefetch: caches and time are not modelled.
void decode_hint(Decoder& decoder);

// Emits at least one instruction. Throws Unsupported and SyntaxError.
void decode_instruction(Decoder& decoder);

}  // namespace warpsweep::emulator
