// Describes an instruction's memory access, for ClusterMemory to check and count.
#pragma once

#include "emulator/engine/registers.hpp"
#include "emulator/findings/cluster_order.hpp"
#include "ptx/syntax.hpp"

namespace warpsweep::emulator {

// Whom a fence or a release orders accesses for.
enum class Scope : uint8_t { cluster, device };

// What each lane of a warp does to memory, in one instruction.
struct MemoryAccess {
  CodeOffset pc = 0;
  uint32_t site = 0;  // An index into Kernel::sites.
  Space space = Space::generic;
  AccessKind kind = AccessKind::load;
  Strength strength = Strength::plain;
  uint64_t bytes = 0, alignment = 1;
  uint64_t counted_bytes = 0;  // Each lane's bytes in the GPU's request. 0 if the GPU makes no request.
  bool is_in_library = false;
  bool is_read_only = false;   // It goes through a cache that the kernel's own writes do not update.
  bool is_async_copy = false;  // Its thread goes on, so what waits for the copy also keeps the copy's block alive.
  bool needs_written = false;  // The access gets a note if nothing has written the shared memory.
  bool is_noted_once_stored = false;  // A store whose race check waits to learn which lanes changed memory.
};

}  // namespace warpsweep::emulator
