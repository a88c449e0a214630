// A block's sixteen barriers, of which __syncthreads() uses the first. A warp arrives when its last living lane does.
#pragma once

#include "emulator/engine/registers.hpp"
#include "emulator/findings/block_order.hpp"

namespace warpsweep::emulator {

class Block;
class Warp;

class Barriers {
 public:
  struct Arrival {
    CodeOffset pc = 0;
    uint32_t barrier = 0;
    uint32_t threads = 0;  // That it waits for. With 0, it is all that have not returned.
    bool waits = true;
    bool is_aligned = false;  // All threads must come by the same line.
    LaneMask lanes = 0, votes = 0;
  };

  explicit Barriers(Block& block) : block_(&block) {}

  void begin_block();
  void arrive(Warp& warp, const Arrival& arrival);
  void note_exit(Warp& warp);

  [[nodiscard]] bool have_all_exited() const { return living_warps_ == 0; }
  // For when no thread can run.
  [[nodiscard]] Finding deadlock() const;

 private:
  using ByWarp = std::array<LaneMask, most_block_threads / warp_size>;
  struct Barrier {
    std::optional<Arrival> first;
    unsigned first_thread = 0;
    ByWarp gathering{}, waiting{};  // The first has lanes whose warp has not yet arrived.
    uint32_t warps = 0, threads = 0, votes = 0;
    BlockOrder::Knowledge known{};
  };

  void require_same_line(const Barrier& barrier, const Arrival& arrival, unsigned thread) const;
  void settle(Barrier& barrier, const Warp& warp);

  Block* block_;
  std::vector<Barrier> barriers_;  // As many as have been used.
  uint32_t living_warps_ = 0;
};

}  // namespace warpsweep::emulator
