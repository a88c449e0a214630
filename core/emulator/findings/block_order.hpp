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

// Two threads are ordered by a block barrier, a warp's *_sync call, or a fence and then an atomic or volatile flag that
// the other thread reads. Order is kept by a clock for each warp.
class BlockOrder {
 public:
  // For each warp: what it did before this time on its clock is known to have happened.
  using Knowledge = std::array<uint64_t, most_block_threads / warp_size>;

  void begin_block();
  void block_barrier();
  void warp_barrier(unsigned warp) { known_[warp][warp] = clocks_[warp] = ++latest_time_; }
  void fence(unsigned thread);
  // What a warp has done and knows comes before what follows another's `acquire` of the same Knowledge.
  void release(unsigned warp, Knowledge& published);
  void acquire(unsigned warp, const Knowledge& published);
  // An atomic or volatile access, in any memory.
  void touch_flag(uintptr_t address, const ThreadAccess& access);

  [[nodiscard]] uint64_t now(unsigned warp) const { return clocks_[warp]; }
  [[nodiscard]] uint64_t latest_time() const { return latest_time_; }
  [[nodiscard]] uint64_t block_began() const { return block_began_; }
  [[nodiscard]] uint64_t last_barrier() const { return last_barrier_; }
  // Whether what `earlier_thread` did at that time comes before what `thread` does now.
  [[nodiscard]] bool orders(uint64_t time, unsigned earlier_thread, unsigned thread) const {
    return time < last_barrier_ || earlier_thread == thread ||
           time < known_[thread / warp_size][earlier_thread / warp_size];
  }

 private:
  // All clocks take their times from one counter, so that a barrier can set them all by naming one time.
  uint64_t latest_time_ = 0;
  uint64_t block_began_ = 0;
  uint64_t last_barrier_ = 0;
  Knowledge clocks_{};
  std::array<Knowledge, most_block_threads / warp_size> known_{};
  std::unordered_map<unsigned, uint64_t> fenced_at_;  // By thread, since the last barrier.
  std::unordered_map<uintptr_t, Knowledge> flags_;
};

}  // namespace warpsweep::emulator
