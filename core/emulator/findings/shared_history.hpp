// Who last touched each part of a block's shared memory, which shows races and reads of what was never written.
#pragma once

#include <algorithm>
#include <vector>

#include "emulator/engine/kernel.hpp"
#include "emulator/findings/cluster_order.hpp"

namespace warpsweep::emulator {

// The race check for one Cluster's shared memory. Two accesses to a byte race if either writes and nothing orders them.
class SharedHistory {
 public:
  struct Touch {
    uint64_t time = 0;
    ThreadAccess access;
  };

  // One load by a whole warp.
  struct WarpRead {
    Touch first;  // The touch of the warp's lane 0.
    uint32_t lanes = 0, bytes = 0;
    std::array<uint32_t, warp_size> offsets{};
  };

  // Every access must cover whole cells, of 2^cell_bits bytes. What earlier blocks did is never taken for a race.
  void resize(uint64_t bytes, unsigned cell_bits) {
    cell_bits_ = cell_bits;
    cells_.resize((bytes >> cell_bits) + 1);
  }

  [[nodiscard]] bool is_unwritten(uint64_t offset, const ClusterOrder& order) const {
    return cells_[offset >> cell_bits_].write.time < order.cluster_began();
  }

  // With no write since the last barrier, a read can race only with a later write. Recording such reads can be put off:
  // most are then dropped at the next barrier, and never reach the cells.
  [[nodiscard]] bool can_put_off_reads(const ClusterOrder& order) const {
    return last_write_ < order.last_barrier() && !has_copies_;
  }
  void put_off(const WarpRead& read, const ClusterOrder& order);

  // Two accesses that nothing orders as CUDA asks, and that do no harm.
  struct Harmless {
    NoteKind kind = NoteKind::same_value;
    std::optional<CodeOffset> other_pc{};
  };

  // Records `access`, and throws a Finding if it races. `is_unchanged` marks a store of the value that was there.
  std::optional<Harmless> note(uint64_t offset, uint64_t bytes, const ThreadAccess& access, bool is_unchanged,
                               const ClusterOrder& order) {
    std::optional<Harmless> harmless;
    const auto check = [&](const Touch& earlier) {
      if (races(earlier, access, order)) [[unlikely]]
        harmless = excuse(earlier, access, is_unchanged, order);
    };
    const Touch now{order.now(access.warp()), access};
    if (access.kind != AccessKind::load) {
      if (!put_off_.empty()) catch_up(order);
      last_write_ = std::max(last_write_, now.time);
    }
    Cell* const end = cells_.data() + ((offset + bytes) >> cell_bits_);
    for (Cell* cell = cells_.data() + (offset >> cell_bits_); cell != end; ++cell) {
      check(cell->write);
      if (access.kind == AccessKind::load) {
        remember_read(*cell, now, order);
        continue;
      }
      check(cell->read);
      check(cell->other_read);
      // A store of the same value leaves the earlier one unordered, so a later store must still be checked against it.
      if (harmless && harmless->kind == NoteKind::same_value &&
          (cell->other_read.time < order.last_barrier() || cell->write.access.warp() != access.warp()))
        cell->other_read = cell->write;
      cell->write = now;
    }
    return harmless;
  }

  // Marks the last write to these bytes as an asynchronous copy. The copy races with every read until it lands, and
  // from then on counts as a write by the thread that waited.
  void note_in_flight(uint64_t offset, uint64_t bytes);
  void land(uint64_t offset, uint64_t bytes, unsigned waiting_thread, const ClusterOrder& order);

  // A read by the copy engine or a wgmma, which races with every write until it lands. `group` tells the reads of one
  // `thread` apart.
  struct AsyncRead {
    uint64_t offset = 0, bytes = 0;
    uint16_t thread = 0;
    uint64_t group = 0;
  };

  // `issue` is the instruction that starts the read. Throws a Finding if that races with a write, or if an ordinary
  // write lacks its proxy fence.
  void note_async_read(const AsyncRead& read, const ThreadAccess& issue, const Kernel& kernel,
                       const ClusterOrder& order);
  // From now on, the read counts as one that its thread makes at this moment.
  void land(const AsyncRead& read, const ClusterOrder& order);

 private:
  // The Touch::time of a copy that has not landed. That of an AsyncRead has its group added.
  static constexpr uint64_t in_flight = uint64_t{1} << 63;

  // The last write, the last read, and an earlier read, or store of the same value, by another thread.
  struct Cell {
    Touch write, read, other_read;
  };

  static bool is_guess_for(const ThreadAccess& read, const ThreadAccess& swap) {
    return read.kind == AccessKind::load && swap.strength == Strength::compare_and_swap;
  }

  static bool races(const Touch& earlier, const ThreadAccess& access, const ClusterOrder& order) {
    const ThreadAccess& other = earlier.access;
    if (earlier.time < order.last_barrier()) return false;
    if (earlier.time >= in_flight && (access.kind != AccessKind::store || other.kind == AccessKind::load)) return true;
    if (order.orders(earlier.time, other.thread, access.thread)) return false;
    // A loop around atomicCAS starts from a plain read, and is correct whatever value the read gives.
    if (is_guess_for(other, access) || is_guess_for(access, other)) return false;
    if (other.strength == Strength::plain || access.strength == Strength::plain) return true;
    // Between warps, volatile accesses act as a flag. Within a warp they are the old idiom that relies on lockstep,
    // which ended with Volta, so they race.
    return other.strength == Strength::volatile_access && access.strength == Strength::volatile_access &&
           other.warp() == access.warp();
  }

  // A cell holds only two reads. It keeps a read in flight, or else another warp's read, because fewer barriers order
  // such reads, and so a later write is likelier to race with them.
  static void remember_read(Cell& cell, const Touch& now, const ClusterOrder& order) {
    const ThreadAccess& last = cell.read.access;
    const bool is_worth_keeping =
        cell.read.time >= in_flight
            ? now.time < in_flight || last.thread != now.access.thread
            : last.thread != now.access.thread && cell.other_read.time < in_flight &&
                  (cell.other_read.time < order.last_barrier() || last.warp() != now.access.warp());
    if (is_worth_keeping) cell.other_read = cell.read;
    cell.read = now;
  }

  // Throws a Finding unless the race is harmless.
  static Harmless excuse(const Touch& earlier, const ThreadAccess& access, bool is_unchanged,
                         const ClusterOrder& order);
  static Finding race_finding(const Touch& earlier, const ThreadAccess& access, const ClusterOrder& order);
  void catch_up(const ClusterOrder& order);

  uint64_t last_write_ = 0;
  bool has_copies_ = false;
  std::vector<WarpRead> put_off_;
  unsigned cell_bits_ = 0;
  std::vector<Cell> cells_;
};

}  // namespace warpsweep::emulator
