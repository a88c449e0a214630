// A block's sixteen barriers, of which __syncthreads() uses the first.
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
  void note_exit(Warp& warp);

  [[nodiscard]] bool have_all_exited() const { return living_warps_ == 0; }
  // The finding to report when no thread can run.
  [[nodiscard]] Finding deadlock() const;

 private:
  using ByWarp = std::array<LaneMask, most_block_threads / warp_size>;
  struct Barrier {
    std::optional<Arrival> first;
    unsigned first_thread = 0;
    ByWarp gathering{}, waiting{};  // `gathering` has the lanes whose warp has not yet arrived in full.
    uint32_t warps = 0, threads = 0, votes = 0;
    ClusterOrder::Knowledge known{};
  };

  void compare_lines(const Barrier& barrier, const Warp& warp, const Arrival& arrival) const;
  void settle(Barrier& barrier, const Warp& warp);

  Cluster* cluster_;
  std::vector<Barrier> barriers_;                                 // Up to the highest barrier that the block has used.
  std::array<Arrival, most_block_threads / warp_size> latest_{};  // For each warp.
  uint32_t living_warps_ = 0;
};

}  // namespace warpsweep::emulator
