// What is known to have happened before what, among the threads of one cluster.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "emulator/findings/finding.hpp"

namespace warpsweep::emulator {

enum class Strength : uint8_t { plain, volatile_access, atomic, compare_and_swap };

// Threads and warps are numbered across the cluster. Each block starts at a whole warp.
struct ThreadAccess {
  uint16_t thread = 0;
  AccessKind kind = AccessKind::load;
  Strength strength = Strength::plain;
  CodeOffset pc = 0;

  [[nodiscard]] unsigned warp() const { return thread / warp_size; }
};

// A vector clock for each lane of one warp, for the calls whose mask has only some of the lanes.
class LaneOrder {
 public:
  // What these lanes have done, or know of, before `time` comes before what any of them does later.
  void meet(uint32_t lanes, uint64_t time);
  [[nodiscard]] bool orders(uint64_t time, unsigned earlier_thread, unsigned thread) const {
    return known_ && time < (*known_)[thread % warp_size][earlier_thread % warp_size];
  }

 private:
  using Times = std::array<uint64_t, warp_size>;
  std::unique_ptr<std::array<Times, warp_size>> known_;
};

// Tells the race checks whether two accesses are ordered: by a barrier, __syncwarp(), or a fence and then an atomic or
// volatile flag that the other thread reads. Each warp has one logical clock, and so has each warpgroup's wgmma.
class ClusterOrder {
 public:
  // The kind of fence that has followed a write. Other clusters see the write only after a device fence, and the copy
  // engine and wgmma only after a proxy fence.
  enum class Fenced : uint8_t { not_at_all, for_device, for_async_proxy };
  // A vector clock for each kind of Fenced. A warp's accesses before the warp's entry in a clock are known to have
  // happened, and to have had that kind of fence. Empty Knowledge knows nothing.
  using Knowledge = std::vector<uint64_t>;

  ClusterOrder(unsigned blocks, unsigned warps_per_block);

  void begin_cluster();
  // For a barrier that every thread of the cluster waits at. It is far quicker than `release` and `acquire`.
  void barrier_of_all();
  // `is_whole` if the lanes are all of the warp's that still live.
  void warp_barrier(unsigned warp, uint32_t lanes, bool is_whole);
  // A shuffle or a vote. It orders its lanes' accesses on every GPU so far, but CUDA does not promise that.
  void warp_exchange(unsigned warp, uint32_t lanes, bool is_whole);
  // A memory fence of any scope, which lets the thread's next flag release within the cluster.
  void fence(unsigned thread);
  // All that the warp has done or knows of is now fenced so.
  void cover(unsigned warp, Fenced fenced);

  // All that the releasing warp has done or knows of comes before another warp's `acquire` of the same Knowledge.
  void release(unsigned warp, Knowledge& published);
  void acquire(unsigned warp, const Knowledge& published);
  // Notes an atomic or volatile access, in any memory. A write after a fence releases, and a read acquires.
  void touch_flag(const std::byte* place, const ThreadAccess& access);

  // The thread that stands for the wgmma of this warp's warpgroup.
  [[nodiscard]] uint16_t thread_of_products(unsigned warp) const;
  // Gives that thread a new time, for the products that have just ended. Returns the time.
  uint64_t end_products(unsigned warp);
  // The warp has waited for the products that ended at `time`.
  void await_products(unsigned warp, uint64_t time);

  [[nodiscard]] uint64_t now(unsigned warp) const { return clocks_[warp]; }
  [[nodiscard]] uint64_t latest_time() const { return latest_time_; }
  [[nodiscard]] uint64_t cluster_began() const { return cluster_began_; }
  [[nodiscard]] uint64_t last_barrier() const { return last_barrier_; }
  [[nodiscard]] unsigned warps() const { return blocks_ * warps_per_block_; }
  [[nodiscard]] bool are_in_one_block(unsigned warp, unsigned other_warp) const {
    return warp / warps_per_block_ == other_warp / warps_per_block_;
  }

  // Whether what `earlier_thread` did at `time` comes before what `thread` does now.
  [[nodiscard]] bool orders(uint64_t time, unsigned earlier_thread, unsigned thread) const {
    const unsigned warp = thread / warp_size;
    return time < last_barrier_ || earlier_thread == thread || time < known_[warp][earlier_thread / warp_size] ||
           (earlier_thread / warp_size == warp && lane_barriers_[warp].orders(time, earlier_thread, thread));
  }
  // The same, where a warp counts as one thread.
  [[nodiscard]] bool orders_warps(uint64_t time, unsigned earlier_warp, unsigned warp) const {
    return earlier_warp == warp || orders(time, earlier_warp * warp_size, warp * warp_size);
  }
  // The same, by a `warp_exchange` alone.
  [[nodiscard]] bool exchange_orders(uint64_t time, unsigned earlier_thread, unsigned thread) const {
    const unsigned warp = thread / warp_size;
    return earlier_thread / warp_size == warp &&
           (time < exchanged_at_[warp] || lane_exchanges_[warp].orders(time, earlier_thread, thread));
  }
  // What `earlier_warp` did before the returned time was followed by such a fence, which comes before `warp` now.
  [[nodiscard]] uint64_t fenced_until(Fenced fenced, unsigned earlier_warp, unsigned warp) const {
    const size_t index = static_cast<size_t>(fenced) * clocks_.size() + earlier_warp;
    return std::max(known_[warp][index], covered_at_barrier_[index]);
  }

  // "thread 5", "thread 5 of block 1", or "a wgmma".
  [[nodiscard]] std::string name_of(unsigned thread) const;
  // The same, with the cluster's number: "thread 5 of block 7", or "thread 5 of block 1 of cluster 3".
  [[nodiscard]] std::string name_of(unsigned thread, uint64_t cluster) const;

 private:
  uint64_t tick(unsigned warp) { return clocks_[warp] = ++latest_time_; }

  unsigned blocks_, warps_per_block_;
  // All clocks take their times from one counter, so that a barrier of all threads can be recorded as a single time.
  uint64_t latest_time_ = 0;
  uint64_t cluster_began_ = 0;
  uint64_t last_barrier_ = 0;
  std::vector<uint64_t> clocks_, exchanged_at_;
  std::vector<Knowledge> known_;
  Knowledge covered_, covered_at_barrier_;  // By any warp's fences: so far, and before the last barrier.
  bool has_covered_ = false;
  std::vector<LaneOrder> lane_barriers_, lane_exchanges_;
  std::unordered_map<unsigned, uint64_t> fenced_at_;  // Each thread's latest fence since the last barrier.
  std::unordered_map<const std::byte*, Knowledge> flags_;
};

}  // namespace warpsweep::emulator
