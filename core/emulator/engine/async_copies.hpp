// Asynchronous copies to and from shared memory, and the mbarriers that threads wait on. The bytes are copied at once,
// but the copy is "in flight" until a thread has waited for it, when it "lands". Touching a copy in flight is a
// finding.
#pragma once

#include <deque>
#include <map>

#include "device/memory.hpp"
#include "emulator/engine/memory_access.hpp"
#include "emulator/engine/registers.hpp"
#include "emulator/findings/shared_history.hpp"

namespace warpsweep::emulator {

class Cluster;
class Warp;

struct AsyncCopy {
  const std::byte* place = nullptr;
  uint64_t bytes = 0;
  uint64_t group = 0;  // How many groups the thread had committed when the copy started.
};

// A copy from shared memory to global memory, in one of a thread's bulk groups.
struct BulkStore {
  std::optional<SharedHistory::AsyncRead> read;  // The store's read of shared memory, until the thread waits for it.
  MemoryAccess store;
  std::vector<Region> changed;  // The global memory that it has changed, unless it is a reduction.
  uint64_t group = 0;
};

// The state of one mbarrier, kept outside shared memory, with the copies and the ordering that each phase passes on.
class Mbarrier {
 public:
  explicit Mbarrier(int64_t count = 0, const SharedHistory::Touch& init = {})
      : init(init), expected_(count), pending_(count) {}

  SharedHistory::Touch init;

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
  [[nodiscard]] bool awaits_bytes() const { return pending_bytes_ != 0; }
  // "4096 bytes too few": why the present phase has not completed.
  [[nodiscard]] std::string lack_text() const;

 private:
  void complete_if_ready();

  int64_t expected_, pending_, pending_bytes_ = 0;
  uint64_t phase_ = 0;
  std::vector<AsyncCopy> copies_, completed_copies_;
  ClusterOrder::Knowledge released_{}, completed_{};
};

// One cluster's mbarriers, by their places in shared memory, and each thread's copies that are still in flight.
class AsyncCopies {
 public:
  explicit AsyncCopies(Cluster& cluster) : cluster_(&cluster) {}

  void start(unsigned thread, const std::byte* place, uint64_t bytes);
  void commit_group(unsigned thread) { ++threads_[thread].committed; }
  void wait_for_groups(unsigned thread, uint64_t groups_left);
  // Makes the mbarrier's current phase also cover the copies that the thread has started so far.
  void hand_over(unsigned thread, Mbarrier& barrier);

  // The group that the thread's next bulk store joins.
  uint64_t open_bulk_group(unsigned thread) { return threads_[thread].committed_stores; }
  void start(unsigned thread, BulkStore store) { threads_[thread].stores.push_back(std::move(store)); }
  void commit_bulk_group(unsigned thread) { ++threads_[thread].committed_stores; }
  // With `only_for_reads`, the stores' writes stay in flight.
  void wait_for_bulk_groups(unsigned thread, uint64_t groups_left, bool only_for_reads);

  void make_barrier(const std::byte* place, int64_t count, const ThreadAccess& init);
  // Throws a Finding unless an mbarrier's init at the place comes before the `use`.
  Mbarrier& barrier_at(const std::byte* place, const ThreadAccess& use);

  // Of the waits that have failed since they were last forgotten, `deadlock` reports the likeliest cause of the others.
  void note_failed_wait(const Mbarrier& barrier, const ThreadAccess& wait) {
    failed_waits_.try_emplace(&barrier, wait);
  }
  void forget_failed_waits() { failed_waits_.clear(); }
  [[nodiscard]] std::optional<Finding> deadlock() const;

  // Lands the copies that are still in flight, and forgets the mbarriers.
  void end_cluster();

 private:
  struct ThreadCopies {
    std::vector<AsyncCopy> copies;
    size_t handed_over = 0;
    uint64_t committed = 0;
    std::deque<BulkStore> stores;
    uint64_t committed_stores = 0;
  };

  Cluster* cluster_;
  std::unordered_map<unsigned, ThreadCopies> threads_;
  std::map<const std::byte*, Mbarrier> barriers_;
  std::map<const Mbarrier*, ThreadAccess> failed_waits_;
};

}  // namespace warpsweep::emulator
