// Who last touched each part of some shared memory, which shows races and reads of what was never written.
#pragma once

#include <vector>

#include "device/emulator/block_order.hpp"

namespace warpsweep::emulator {

constexpr std::byte shared_poison{0xff};

// Two accesses to one byte race if one writes, and nothing orders them.
class SharedHistory {
 public:
  struct Touch {
    uint64_t time = 0;
    ThreadAccess access;
  };

  // Every access must cover whole cells, of 2^cell_bits bytes. What earlier blocks did is never taken for a race.
  void resize(uint64_t bytes, unsigned cell_bits) {
    cell_bits_ = cell_bits;
    cells_.resize((bytes >> cell_bits) + 1);
  }

  [[nodiscard]] bool is_unwritten(uint64_t offset, const BlockOrder& order) const {
    return cells_[offset >> cell_bits_].write.time < order.block_began();
  }

  // Gives the earlier access that this one races with, or else notes it and gives null.
  const Touch* note(uint64_t offset, uint64_t bytes, const ThreadAccess& access, const BlockOrder& order) {
    const Touch now{order.now(access.warp()), access};
    Cell* const end = cells_.data() + ((offset + bytes) >> cell_bits_);
    for (Cell* cell = cells_.data() + (offset >> cell_bits_); cell != end; ++cell) {
      if (races(cell->write, access, order)) return &cell->write;
      if (access.kind == AccessKind::load) {
        remember_read(*cell, now, order);
        continue;
      }
      if (races(cell->read, access, order)) return &cell->read;
      if (races(cell->other_read, access, order)) return &cell->other_read;
      cell->write = now;
    }
    return nullptr;
  }

  static Finding race_finding(const Touch& earlier, const ThreadAccess& access);

 private:
  // The last write, the last read, and an earlier read by someone else.
  struct Cell {
    Touch write, read, other_read;
  };

  static bool races(const Touch& earlier, const ThreadAccess& access, const BlockOrder& order) {
    const ThreadAccess& other = earlier.access;
    if (order.orders(earlier.time, other.thread, access.thread)) return false;
    if (other.strength == Strength::plain || access.strength == Strength::plain) return true;
    // Volatile makes a flag between warps. Within one, it is the idiom that counted on lockstep, which ended with
    // Volta.
    return other.strength == Strength::volatile_access && access.strength == Strength::volatile_access &&
           other.warp() == access.warp();
  }

  // A reader in another warp is worth more than one in this: fewer things order it.
  static void remember_read(Cell& cell, const Touch& now, const BlockOrder& order) {
    const ThreadAccess& last = cell.read.access;
    if (last.thread != now.access.thread &&
        (cell.other_read.time < order.last_barrier() || last.warp() != now.access.warp()))
      cell.other_read = cell.read;
    cell.read = now;
  }

  unsigned cell_bits_ = 0;
  std::vector<Cell> cells_;
};

}  // namespace warpsweep::emulator
