// What an atomic operation does to one element, for the instructions that reduce into memory.
#pragma once

#include "emulator/engine/decoder.hpp"

namespace warpsweep::emulator {

// Returns an element's new value, from the old value and the instruction's operands.
using Update = std::function<uint64_t(uint64_t old, uint64_t b, uint64_t c, bool is_global)>;

// Takes .add, .min or the like.
std::string_view take_operation(Decoder& decoder);
// Refuses an operation that the type lacks.
Update update_for(Decoder& decoder, std::string_view name, const Type& type);

}  // namespace warpsweep::emulator
