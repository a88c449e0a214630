// Device memory that keeps its address while the physical pages behind it change.
//
// Which pages a small buffer gets decides how far its lines lie from each multiprocessor. That changes a short kernel's
// time by 1 or 2%, and each process gets other pages. Moving the buffer lets one process sample the variation.
#pragma once

#include <list>
#include <vector>

#include "gpu/handles.hpp"

namespace warpsweep::cuda {

// Allocates movable buffers. Each has several sets of pages, its placements. This object must outlive its allocations.
class Placements {
 public:
  Placements(int ordinal, cudaStream_t stream, uint64_t l2_bytes);
  Placements(const Placements&) = delete;
  Placements& operator=(const Placements&) = delete;
  ~Placements();

  // Null if the buffer is larger than L2, since so many pages even out. Also null if the driver cannot map memory this
  // way, or too much is held already.
  Allocation allocate(uint64_t bytes);
  // Implements Timer::move_buffers, which has the contract.
  bool move(size_t placement);
  // The memory taken from the driver, over all slots and placements.
  [[nodiscard]] uint64_t held_bytes() const;

 private:
  using Pages = unsigned long long;  // The driver's handle to physical memory, or 0 if not yet created.

  // A range of addresses and its placements. A slot outlives its allocation, so that the next case's scratch has the
  // same placements.
  struct Slot {
    uintptr_t address = 0;
    uint64_t bytes = 0;
    std::vector<Pages> placements;
    size_t mapped = 0;
    bool is_used = false;
  };

  Slot* add_slot(uint64_t bytes);
  bool make_room(uint64_t bytes);
  bool create_pages(Slot& slot, size_t placement) const;
  void map(Slot& slot, size_t placement) const;
  static void release(const Slot& slot);

  int ordinal_;
  cudaStream_t stream_;
  uint64_t l2_bytes_;
  uint64_t page_bytes_;  // 0 if the driver cannot map memory this way.
  uint64_t most_bytes_ = 0;
  std::list<Slot> slots_;
  Allocation contents_;  // Holds a buffer's contents while the buffer moves.
};

}  // namespace warpsweep::cuda
