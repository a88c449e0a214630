// Each block's sixteen barriers, of which __syncthreads() uses the first, and the cluster's own barrier.
#pragma once

#include "emulator/engine/registers.hpp"
#include "emulator/findings/cluster_order.hpp"

namespace warpsweep::emulator {

class Cluster;
class Warp;

// Suspends the lanes that reach a barrier, wakes them when it completes, and finds divergent barriers. Arrivals count
// by warp: a warp arrives when its last living lane does, so a lane's exit can complete a barrier too.
class Barriers {
 public:
  struct Arrival {
    CodeOffset pc = 0;
    uint32_t barrier = 0;
    uint32_t threads = 0;  // How many threads the barrier waits for. 0 means all that have not returned.
    bool waits = true;
    bool is_aligned = false;  // All threads must arrive from the same source line.
    LaneMask lanes = 0, votes = 0;
  };

  explicit Barriers(Cluster& cluster) : cluster_(&cluster) {}

  void begin_cluster();
  void arrive(Warp& warp, const Arrival& arrival);
  // The cluster's barrier has two steps, and a thread may work between them.
  void arrive_in_cluster(Warp& warp, LaneMask lanes);
  void wait_in_cluster(Warp& warp, LaneMask lanes, CodeOffset pc);
  void note_exit(Warp& warp);
  [[nodiscard]] bool has_block_exited(unsigned rank) const { return blocks_[rank].living_warps == 0; }

  [[nodiscard]] bool have_all_exited() const { return living_blocks_ == 0; }
  // The finding to report when no thread can run.
  [[nodiscard]] Finding deadlock() const;

 private:
  using ByWarp = std::array<LaneMask, most_block_threads / warp_size>;  // Of one block.
  struct Barrier {
    std::optional<Arrival> first;
    unsigned first_thread = 0;
    ByWarp gathering{}, waiting{};  // `gathering` has the lanes whose warp has not yet arrived in full.
    uint32_t warps = 0, threads = 0, votes = 0;
    ClusterOrder::Knowledge known{};
  };

  struct OfBlock {
    std::vector<Barrier> barriers;  // Up to the highest barrier that the block has used.
    uint32_t living_warps = 0;
  };

  // A warp's lanes at the cluster's barrier.
  struct InCluster {
    LaneMask arrived = 0, waiting = 0;
    CodeOffset pc = 0;
  };

  void compare_lines(const Barrier& barrier, const Warp& warp, const Arrival& arrival) const;
  void settle(Barrier& barrier, const Warp& warp);
  void settle_cluster();

  Cluster* cluster_;
  std::vector<OfBlock> blocks_;
  uint32_t living_blocks_ = 0;
  std::vector<Arrival> latest_;                 // For each warp.
  std::vector<InCluster> in_cluster_;           // For each warp. Empty until a thread arrives there.
  ClusterOrder::Knowledge arriving_, arrived_;  // Of the cluster's barrier: in this phase, and in the last.
};

}  // namespace warpsweep::emulator
