// Runs 32 threads. Those at the earliest instruction go first, together, so lanes that part at a branch meet again.
#pragma once

#include "emulator/engine/call_stack.hpp"
#include "emulator/findings/undefined_values.hpp"

namespace warpsweep::emulator {

class Block;

class Warp {
 public:
  Warp(Block& block, const Kernel& kernel, unsigned number, LaneMask lanes);

  void begin_block(uint64_t block_number);
  [[nodiscard]] bool can_run() const { return runnable_ != 0; }
  // Until its lanes all wait, or it is another warp's turn.
  void run_slice();
  // With no lane able to run: the finding, if some wait in a *_sync call.
  [[nodiscard]] std::optional<Finding> stranded_lanes() const;

  // The rest is for instructions.
  [[nodiscard]] uint16_t thread_of(unsigned lane) const { return static_cast<uint16_t>(number * warp_size + lane); }
  [[nodiscard]] LaneMask alive() const { return alive_; }
  [[nodiscard]] CodeOffset pc_of(unsigned lane) const { return pcs_[lane]; }
  void jump(unsigned lane, CodeOffset pc) { pcs_[lane] = pc; }
  void exit(LaneMask lanes);
  void suspend(LaneMask lanes) { runnable_ &= ~lanes; }
  void wake(LaneMask lanes) { runnable_ |= lanes; }
  // It has read what another thread may change. A loop that twice sees the same is waiting, and gives up its turn.
  void note_poll(uint64_t seen, bool is_global);

  Block& block;
  const Kernel& kernel;
  const unsigned number;
  Registers registers;
  Lanes<CallStack> stacks;
  UndefinedValues undefined;
  uint64_t basic_blocks = 0, basic_block_lanes = 0;

  // While a collective's handler runs: the lanes that take part, and what each has brought.
  LaneMask members = 0;
  Lanes<uint64_t> offered{};
  LaneMask undefined_offers = 0;
  // Of the barrier that it last passed: the threads that came, and those of them whose predicate held.
  uint32_t barrier_threads = 0, barrier_votes = 0;

 private:
  bool run_path(LaneMask candidates);
  bool goes_round_again(LaneMask active);
  void set_pcs(LaneMask lanes, CodeOffset pc);
  void run_handler(const Instruction& instruction, LaneMask lanes);
  void join_collective(const Instruction& instruction, CodeOffset pc, LaneMask lanes);
  void finish_collectives();

  LaneMask present_, alive_ = 0, runnable_ = 0;
  Lanes<CodeOffset> pcs_{};

  LaneMask in_collective_ = 0;
  Lanes<LaneMask> awaited_{};  // The mask that each of those lanes gave.

  unsigned trips_left_ = 0, slices_with_starved_lanes_ = 0;
  LaneMask held_back_ = 0;  // They have given up their turn to the warp's other lanes.
  uint64_t polled_ = 0, polled_before_ = 0;
  bool has_polled_global_ = false;
};

}  // namespace warpsweep::emulator
