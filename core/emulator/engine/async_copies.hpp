// Asynchronous copies to shared memory, and the mbarriers that threads wait on. The bytes are copied at once, but the
// copy is "in flight" until a thread has waited for it, when it "lands". Reading a copy in flight is a finding.
#pragma once

#include <map>

#include "emulator/engine/registers.hpp"
#include "emulator/findings/cluster_order.hpp"

namespace warpsweep::emulator {

class Cluster;

struct AsyncCopy {
  const std::byte* place = nullptr;
  uint64_t bytes = 0;
  uint64_t group = 0;  // How many groups the thread had committed when the copy started.
};

// The state of one mbarrier, kept outside shared memory, with the copies and the ordering that each phase passes on.
class Mbarrier {
 public:
  explicit Mbarrier(int64_t count = 0) : expected_(count), pending_(count) {}

  // How many phases have completed.
  [[nodiscard]] uint64_t phase() const { return phase_; }
  // A phase completes when no arrival and no byte is outstanding. Both counts may be negative.
  void arrive(int64_t count, bool drops_out = false);
  void expect_bytes(int64_t bytes);
  void track(const AsyncCopy& copy) { copies_.push_back(copy); }

  // A thread calls `release` before it arrives, and `acquire` once it has seen a phase complete.
  void release(Cluster& cluster, unsigned thread);
  void acquire(Cluster& cluster, unsigned thread);
  void land_all(Cluster& cluster);

 private:
  void complete_if_ready();

  int64_t expected_, pending_, pending_bytes_ = 0;
  uint64_t phase_ = 0;
  std::vector<AsyncCopy> copies_, completed_copies_;
  ClusterOrder::Knowledge released_{}, completed_{};
};

// One block's mbarriers, by shared address, and each thread's cp.async copies that are still in flight.
class AsyncCopies {
 public:
  explicit AsyncCopies(Cluster& cluster) : cluster_(&cluster) {}

  void start(unsigned thread, const std::byte* place, uint64_t bytes);
  void commit_group(unsigned thread) { ++threads_[thread].committed; }
  void wait_for_groups(unsigned thread, uint64_t groups_left);
  // Makes the mbarrier's current phase also cover the copies that the thread has started so far.
  void hand_over(unsigned thread, Mbarrier& barrier);

  void make_barrier(uint32_t address, int64_t count);
  // Throws a Finding if no mbarrier was initialised at the address.
  Mbarrier& barrier_at(uint32_t address, CodeOffset pc);

  // Lands the copies that the previous block left in flight, and forgets that block's mbarriers.
  void land_all();

 private:
  struct ThreadCopies {
    std::vector<AsyncCopy> copies;
    size_t handed_over = 0;
    uint64_t committed = 0;
  };

  Cluster* cluster_;
  std::unordered_map<unsigned, ThreadCopies> threads_;
  std::map<uint32_t, Mbarrier> barriers_;
};

}  // namespace warpsweep::emulator
