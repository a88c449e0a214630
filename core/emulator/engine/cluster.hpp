// The threads of one cluster, and all that they share. In most launches, a cluster is one block.
#pragma once

#include <deque>

#include "emulator/engine/async_copies.hpp"
#include "emulator/engine/barriers.hpp"
#include "emulator/engine/cluster_memory.hpp"
#include "emulator/engine/warp.hpp"
#include "emulator/engine/warpgroups.hpp"

namespace warpsweep::emulator {

// What a launch's clusters share, on all of the host's cores.
struct RunningLaunch {
  const Kernel& kernel;
  LaunchShape shape;
  const GlobalMemory& memory;
  GlobalHistory& history;
  Notes& notes;
  bool starts_early = false;
  Flags flags{};
  std::mutex noting{};
  std::mutex strong_accesses{};  // Held for a volatile or atomic access to global memory.
};

// Runs a cluster's warps in turns, on one host thread. A Cluster is reused: `begin` resets it for another cluster of
// the launch, and keeps its counts.
class Cluster {
 public:
  enum class State : uint8_t { running, waiting_for_another_block, finished };

  explicit Cluster(RunningLaunch& launch);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  void begin(uint64_t cluster_number);
  // Runs each warp that can run for one slice. Throws a Finding at a bug.
  State run_round();
  void note_waiting() { is_waiting_ = true; }
  // Adds a note to the launch's notes, and lets the cluster run on. Only the first note at an instruction is kept.
  void add_note(NoteKind kind, CodeOffset pc, std::optional<CodeOffset> other_pc = {});
  // For %clock and %globaltimer. It tells no time, but moves on at each reading, so that a wait for it ends.
  uint64_t read_clock() { return clock_ += 256; }
  // griddepcontrol.wait, and whether any such wait comes before the warp.
  void await_last_kernel(unsigned warp) { awaited_last_kernel_.try_emplace(warp, order.now(warp)); }
  [[nodiscard]] bool has_awaited_last_kernel(unsigned warp) const;
  // Adds the counts of every cluster that this object has run.
  void add_counts_to(Counts& counts) const;

  RunningLaunch& launch;
  uint64_t number = 0;
  ClusterOrder order;
  FlagOrder flags;
  ClusterMemory memory;
  Barriers barriers;
  AsyncCopies copies;
  Warpgroups warpgroups;
  std::deque<Warp> warps;

 private:
  void require_progress(bool has_worked);

  bool is_waiting_ = false;
  uint64_t clock_ = 0, idle_rounds_ = 0, idle_since_ = 0;
  std::map<unsigned, uint64_t> awaited_last_kernel_;  // By the warp, when it did.
  std::vector<bool> has_note_ = std::vector<bool>(launch.kernel.instructions.size());
};

}  // namespace warpsweep::emulator
