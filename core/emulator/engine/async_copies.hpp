// Asynchronous copies to shared memory, and the mbarriers that threads wait on. A copy is made at once, but it is a
// finding to read it while it is still in flight: that is, until a thread has waited for it.
#pragma once

#include <map>

#include "emulator/engine/registers.hpp"
#include "emulator/findings/block_order.hpp"

namespace warpsweep::emulator {

class Block;

struct AsyncCopy {
  const std::byte* place = nullptr;
  uint64_t bytes = 0;
  uint64_t group = 0;  // How many groups its thread had committed.
};

class Mbarrier {
 public:
  explicit Mbarrier(int64_t count = 0) : expected_(count), pending_(count) {}

  // How many have completed.
  [[nodiscard]] uint64_t phase() const { return phase_; }
  // A phase completes when no arrival and no byte is outstanding. Both counts may be negative.
  void arrive(int64_t count, bool drops_out = false);
  void expect_bytes(int64_t bytes);
  void track(const AsyncCopy& copy) { copies_.push_back(copy); }

  // For a thread that is about to arrive, and for one that has seen a phase complete.
  void release(Block& block, unsigned thread);
  void acquire(Block& block, unsigned thread);
  void land_all(Block& block);

 private:
  void complete_if_ready();

  int64_t expected_, pending_, pending_bytes_ = 0;
  uint64_t phase_ = 0;
  std::vector<AsyncCopy> copies_, completed_copies_;
  BlockOrder::Knowledge released_{}, completed_{};
};

class AsyncCopies {
 public:
  explicit AsyncCopies(Block& block) : block_(&block) {}

  void start(unsigned thread, const std::byte* place, uint64_t bytes);
  void commit_group(unsigned thread) { ++threads_[thread].committed; }
  void wait_for_groups(unsigned thread, uint64_t groups_left);
  // The barrier's phase then also stands for the thread's copies so far.
  void hand_over(unsigned thread, Mbarrier& barrier);

  void make_barrier(uint32_t address, int64_t count);
  // Throws a Finding if none was made there.
  Mbarrier& barrier_at(uint32_t address, CodeOffset pc);

  // Ends all that a block has left.
  void land_all();

 private:
  struct ThreadCopies {
    std::vector<AsyncCopy> copies;
    size_t handed_over = 0;
    uint64_t committed = 0;
  };

  Block* block_;
  std::unordered_map<unsigned, ThreadCopies> threads_;
  std::map<uint32_t, Mbarrier> barriers_;
};

}  // namespace warpsweep::emulator
