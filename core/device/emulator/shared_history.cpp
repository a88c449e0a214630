#include "device/emulator/shared_history.hpp"

#include <fmt/format.h>

namespace warpsweep::emulator {

Finding SharedHistory::race_finding(const Touch& earlier, const ThreadAccess& access) {
  const ThreadAccess& other = earlier.access;
  if (other.pc == access.pc && other.kind == AccessKind::store && access.kind == AccessKind::store) {
    return {fmt::format("a race in shared memory: threads {} and {} both write one element; let one thread do it, use "
                        "an atomic, or put a barrier between",
                        other.thread, access.thread),
            access.pc};
  }
  return {fmt::format("a race in shared memory: no {} stands between {} by thread {} here and {} by thread {} at",
                      other.warp() == access.warp() ? "__syncthreads() or __syncwarp()" : "__syncthreads()",
                      access_text(access.kind), access.thread, access_text(other.kind), other.thread),
          access.pc, other.pc};
}

}  // namespace warpsweep::emulator
