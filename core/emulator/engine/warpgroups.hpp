// What the four warps of a warpgroup do together: groups of wgmma, and setmaxnreg.
#pragma once

#include <deque>

#include "emulator/findings/shared_history.hpp"

namespace warpsweep::emulator {

class Cluster;
class Warp;

// A wgmma's sums are worked out at once, but its reads of shared memory stay in flight until a warp has waited for its
// group. The tensor cores serve the warpgroup as a whole, so one warp's wait covers all four warps' reads.
class Warpgroups {
 public:
  explicit Warpgroups(Cluster& cluster) : cluster_(&cluster) {}

  // The number of the group that the warp's next wgmma joins, counted from 1.
  uint64_t open_group(const Warp& warp);
  // `place` is a shared address that ClusterMemory has returned. Throws a Finding at a race or a missing fence.
  void note_read(const Warp& warp, const std::byte* place, uint64_t bytes, CodeOffset pc);
  void commit(const Warp& warp);
  // These two are for a collective's handler, and may suspend the warp.
  void wait(Warp& warp, uint64_t groups_left, CodeOffset pc);
  void set_registers(Warp& warp, uint64_t registers, CodeOffset pc);

  // The finding to report if a warp is suspended here, and no thread can go on.
  [[nodiscard]] std::optional<Finding> deadlock() const;
  void end_cluster();

 private:
  struct WarpState {
    uint64_t committed = 0;
    int64_t more_registers = 0;  // For each thread, than it started with.
    std::optional<Finding> stuck{};
  };

  struct Products {
    std::deque<std::vector<SharedHistory::AsyncRead>> in_flight;  // For each group that has not ended.
    std::vector<uint64_t> ended_at;                               // For each group that has.
  };

  WarpState& state_of(const Warp& warp);
  void end_group(unsigned warp);
  void wake_block_of(const Warp& warp);

  Cluster* cluster_;
  std::vector<WarpState> warps_;           // Empty until the cluster needs them.
  std::map<unsigned, Products> products_;  // By the warpgroup's first warp.
};

}  // namespace warpsweep::emulator
