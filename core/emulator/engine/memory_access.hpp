#pragma once

#include "emulator/engine/registers.hpp"
#include "emulator/findings/block_order.hpp"
#include "ptx/syntax.hpp"

namespace warpsweep::emulator {

// What each lane of a warp does to memory, in one instruction.
struct MemoryAccess {
  CodeOffset pc = 0;
  uint32_t site = 0;  // Among the kernel's.
  Space space = Space::generic;
  AccessKind kind = AccessKind::load;
  Strength strength = Strength::plain;
  uint64_t bytes = 0, alignment = 1;
  uint64_t counted_bytes = 0;  // What the GPU's request has for each lane. With 0, it makes none.
  bool is_in_library = false;
  bool needs_written = false;  // It is a finding if nothing has written the shared memory.
};

}  // namespace warpsweep::emulator
