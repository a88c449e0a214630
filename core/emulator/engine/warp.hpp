// Runs the 32 threads of one warp.
#pragma once

#include "emulator/engine/call_stack.hpp"
#include "emulator/findings/sums_in_flight.hpp"
#include "emulator/findings/undefined_values.hpp"

namespace warpsweep::emulator {

class Cluster;

// Each lane has its own program counter. The lanes at the earliest instruction run first, together, so lanes that part
// at a branch meet again. A warp runs in slices, so that a loop that waits for other threads lets them run.
class Warp {
 public:
  Warp(Cluster& cluster, const Kernel& kernel, unsigned number, LaneMask lanes);

  void begin_cluster(uint64_t cluster_number);
  [[nodiscard]] bool can_run() const { return runnable_ != 0; }
  // Runs until all lanes wait, or it is another warp's turn.
  // Returns false if the slice ended in a loop that only waits.
  bool run_slice();
  // Call when no lane can run. Returns a finding if some lanes still wait in a *_sync call.
  [[nodiscard]] std::optional<Finding> stranded_lanes() const;

  // The remaining public members are for the instructions' handlers.
  // A thread's number in the cluster, and in its block.
  [[nodiscard]] uint16_t thread_of(unsigned lane) const { return static_cast<uint16_t>(number * warp_size + lane); }
  [[nodiscard]] unsigned thread_in_block(unsigned lane) const { return number_in_block * warp_size + lane; }
  [[nodiscard]] LaneMask alive() const { return alive_; }
  void jump(unsigned lane, CodeOffset pc) { pcs_[lane] = pc; }
  void exit(LaneMask lanes);
  void suspend(LaneMask lanes) { runnable_ &= ~lanes; }
  // For a collective's handler: the whole warp sleeps, and makes the call again when it is woken.
  void suspend_and_repeat();
  void wake(LaneMask lanes) { runnable_ |= lanes; }
  // Notes a read that another thread may change. A loop that sees the same values twice is waiting, and ends its slice.
  void note_poll(uint64_t seen, bool is_global);

  Cluster& cluster;
  const Kernel& kernel;
  const unsigned number, rank, number_in_block;  // `number` is in the cluster, and `rank` is the block's.
  Registers registers;
  Lanes<CallStack> stacks;
  UndefinedValues undefined;
  SumsInFlight sums;
  uint64_t basic_blocks = 0, basic_block_lanes = 0;

  // While a collective's handler runs: the lanes that take part, and the value that each lane offers.
  LaneMask members = 0;
  Lanes<uint64_t> offered{};
  LaneMask undefined_offers = 0;
  // From the last barrier that the warp passed: how many threads came, and how many had a true predicate.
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
  Lanes<LaneMask> awaited_{};  // The member mask that each lane of `in_collective_` gave.

  unsigned trips_left_ = 0, slices_with_starved_lanes_ = 0;
  LaneMask held_back_ = 0;  // Lanes that have given up their turn to the warp's other lanes.
  uint64_t polled_ = 0, polled_before_ = 0;
  bool has_polled_global_ = false, is_waiting_ = false;
};

}  // namespace warpsweep::emulator
