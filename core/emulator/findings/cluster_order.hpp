// What is known to have happened before what, among the threads of one block.
#pragma once

#include <unordered_map>

#include "emulator/findings/finding.hpp"

namespace warpsweep::emulator {

enum class Strength : uint8_t { plain, volatile_access, atomic, compare_and_swap };

struct ThreadAccess {
  uint16_t thread = 0;
  AccessKind kind = AccessKind::load;
  Strength strength = Strength::plain;
  CodeOffset pc = 0;

  [[nodiscard]] unsigned warp() const { return thread / warp_size; }
};

// Tells the race checks whether two accesses are ordered: by a block barrier, __syncwarp(), or a fence and then
// an atomic or volatile flag that the other thread reads. There is one logical clock for each warp, not each thread.
class ClusterOrder {
 public:
  // A vector clock, with a time for each warp: whatever that warp did before the time is known to have happened.
  using Knowledge = std::array<uint64_t, most_block_threads / warp_size>;

  void begin_cluster();
  void block_barrier();
  void warp_barrier(unsigned warp) { known_[warp][warp] = clocks_[warp] = ++latest_time_; }
  // A shuffle or a vote. It orders a warp's accesses on every GPU so far, but CUDA does not promise that.
  void warp_exchange(unsigned warp) { exchanged_at_[warp] = clocks_[warp] = ++latest_time_; }
  void fence(unsigned thread);
  // All that the releasing warp has done or knows of comes before another warp's `acquire` of the same Knowledge.
  void release(unsigned warp, Knowledge& published);
  void acquire(unsigned warp, const Knowledge& published);
  // Notes an atomic or volatile access, in any memory. A write after a fence releases, and a read acquires.
  void touch_flag(uintptr_t address, const ThreadAccess& access);

  [[nodiscard]] uint64_t now(unsigned warp) const { return clocks_[warp]; }
  [[nodiscard]] uint64_t latest_time() const { return latest_time_; }
  [[nodiscard]] uint64_t cluster_began() const { return cluster_began_; }
  [[nodiscard]] uint64_t last_barrier() const { return last_barrier_; }
  // Whether what `earlier_thread` did at `time` comes before what `thread` does now.
  [[nodiscard]] bool orders(uint64_t time, unsigned earlier_thread, unsigned thread) const {
    return time < last_barrier_ || earlier_thread == thread ||
           time < known_[thread / warp_size][earlier_thread / warp_size];
  }
  // The same, by a `warp_exchange` alone.
  [[nodiscard]] bool exchange_orders(uint64_t time, unsigned earlier_thread, unsigned thread) const {
    return earlier_thread / warp_size == thread / warp_size && time < exchanged_at_[thread / warp_size];
  }

 private:
  // All clocks take their times from one counter, so that a block barrier can be recorded as a single time.
  uint64_t latest_time_ = 0;
  uint64_t cluster_began_ = 0;
  uint64_t last_barrier_ = 0;
  Knowledge clocks_{}, exchanged_at_{};
  std::array<Knowledge, most_block_threads / warp_size> known_{};
  std::unordered_map<unsigned, uint64_t> fenced_at_;  // Each thread's latest fence since the last barrier.
  std::unordered_map<uintptr_t, Knowledge> flags_;
};

}  // namespace warpsweep::emulator
