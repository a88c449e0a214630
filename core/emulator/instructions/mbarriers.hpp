// An mbarrier as an instruction's operand.
#pragma once

#include "emulator/instructions/accesses.hpp"

namespace warpsweep::emulator {

class BarrierOperand {
 public:
  BarrierOperand(Decoder& decoder, size_t index);

  // With a `rank`, the mbarrier at the same place in that block.
  Mbarrier& in(Warp& warp, unsigned lane, std::optional<unsigned> rank = {}) const;
  void initialise(Warp& warp, unsigned lane, int64_t count) const;
  [[nodiscard]] ThreadAccess use_by(const Warp& warp, unsigned lane) const;

 private:
  const std::byte* place_in(Warp& warp, unsigned lane, std::optional<unsigned> rank) const;

  Address address_;
  MemoryAccess access_;
};

// Puts a copy to shared memory in flight until the mbarrier's phase has been waited for, and counts its bytes.
void signal_copy(Warp& warp, Mbarrier& barrier, const AsyncCopy& copy, uint64_t counted_bytes);

}  // namespace warpsweep::emulator
