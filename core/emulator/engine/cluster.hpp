// The threads of one block, and all that they share.
#pragma once

#include <deque>

#include "emulator/engine/async_copies.hpp"
#include "emulator/engine/barriers.hpp"
#include "emulator/engine/cluster_memory.hpp"
#include "emulator/engine/warp.hpp"

namespace warpsweep::emulator {

// What a launch's blocks share, on all of the host's cores.
struct RunningLaunch {
  const Kernel& kernel;
  LaunchShape shape;
  const GlobalMemory& memory;
  GlobalHistory& history;
  Notes& notes;
  std::mutex noting{};
  std::mutex strong_accesses{};  // Held for a volatile or atomic access to global memory.
};

// Runs a block's warps in turns, on one host thread. A Cluster is reused: `begin` resets it for another block of the
// launch, and keeps its counts.
class Cluster {
 public:
  enum class State : uint8_t { running, waiting_for_another_block, finished };

  explicit Cluster(RunningLaunch& launch);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  void begin(uint64_t block_number);
  // Runs each warp that can run for one slice. Throws a Finding at a bug.
  State run_round();
  void note_waiting() { is_waiting_ = true; }
  // Adds a note to the launch's notes, and lets the block run on. Only the first note at an instruction is kept.
  void add_note(NoteKind kind, CodeOffset pc, std::optional<CodeOffset> other_pc = {});
  // Adds the counts of every block that this object has run.
  void add_counts_to(Counts& counts) const;

  RunningLaunch& launch;
  uint64_t number = 0;
  ClusterOrder order;
  ClusterMemory memory;
  Barriers barriers;
  AsyncCopies copies;
  std::deque<Warp> warps;

 private:
  bool is_waiting_ = false;
  std::vector<bool> has_note_ = std::vector<bool>(launch.kernel.instructions.size());
};

}  // namespace warpsweep::emulator
