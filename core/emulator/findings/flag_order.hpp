// What a cluster has learnt of other clusters' writes, through the flags that it has read.
#pragma once

#include <atomic>
#include <deque>
#include <unordered_set>

#include "emulator/findings/cluster_order.hpp"

namespace warpsweep::emulator {

// What a flag tells its reader. It never changes once it is made. A chain of flags can reach every cluster of a launch,
// so publications point to each other, and are read only as far as a question needs.
struct Publication {
  uint64_t cluster = 0;
  std::vector<uint64_t> fenced_until{};  // For each of the cluster's warps. Empty if this only joins others.
  std::vector<const Publication*> includes{};
};

// The flags of one launch, by the word. A flag is any global memory that an atomic, volatile or .cg access writes.
// Hold the launch's lock on such accesses.
struct Flags {
  std::deque<Publication> publications;
  std::unordered_map<uintptr_t, const Publication*> by_word;
  std::atomic<bool> has_overflowed = false;  // There are too many publications to keep, so every write counts as known.
};

// A write of another cluster's is known to a warp if a fence followed it, a flag was written after that fence, and the
// warp comes after a read of that flag; or by a chain of those.
class FlagOrder {
 public:
  FlagOrder(Flags& flags, const ClusterOrder& order) : flags_(&flags), order_(&order) {}

  void begin_cluster(uint64_t number);
  void note_fence() { is_used_ = true; }
  // Both are for a strong access to global memory, and need the launch's lock.
  void read(unsigned warp, uintptr_t address, uint64_t bytes);
  void write(unsigned warp, uintptr_t address, uint64_t bytes);

  // Whether the warp knows of a write that a warp of another cluster made at `time`.
  bool knows(unsigned warp, uint64_t cluster, unsigned earlier_warp, uint64_t time);
  [[nodiscard]] bool has_read_flag() const { return has_read_flag_; }

 private:
  struct Read {
    uint64_t time = 0;
    const Publication* publication = nullptr;
  };

  struct WarpState {
    std::vector<Read> reads;    // The warp's own, in order.
    std::vector<size_t> heard;  // For each warp, how many of its reads come before this warp.
    std::vector<const Publication*> unpublished;
    const Publication* published = nullptr;
    std::deque<const Publication*> unexplored;
    std::unordered_set<const Publication*> explored;
    std::unordered_map<uint64_t, std::vector<uint64_t>> known;  // The `fenced_until` of all the explored, by cluster.
  };

  WarpState& caught_up(unsigned warp);
  const Publication* publication_of(unsigned warp);

  Flags* flags_;
  const ClusterOrder* order_;
  uint64_t number_ = 0;
  bool is_used_ = false, has_read_flag_ = false;
  std::vector<WarpState> warps_;  // Empty until the cluster needs them.
};

}  // namespace warpsweep::emulator
