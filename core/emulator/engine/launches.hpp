// Runs kernels from the PTX that nvcc built, a warp at a time, spread over the host's cores.
#pragma once

#include "emulator/engine/block_queue.hpp"
#include "emulator/findings/global_history.hpp"

namespace warpsweep::emulator {

struct PtxLaunch {
  Dim3 grid, block;
  uint64_t shared_bytes = 0;
  bool is_cooperative = false;
  StreamHandle stream = nullptr;
  const void* const* arguments = nullptr;  // One for each parameter.
  std::optional<Dim3> cluster{};           // Empty for a kernel that has none, or whose own is in its code.
  bool starts_early = false;               // A dependent launch.
};

// Occupancy as on the architecture that the kernel was compiled for, except that registers set no limit. 0 if such a
// block cannot run. Skips the case if only that architecture has too little shared memory.
uint64_t blocks_per_sm(const Kernel& kernel, uint64_t threads, uint64_t dynamic_shared_bytes);

// Runs launches one at a time, each to its end. The GlobalHistory outlives a launch, to show races between streams.
class PtxLaunches {
 public:
  explicit PtxLaunches(GlobalMemory& memory);

  // Adds the launch's counts to the trace. Throws CaseEnded at a finding.
  void run(Kernel& kernel, const PtxLaunch& launch, const LaunchLimits& limits, Trace& trace);
  GlobalHistory& history() { return history_; }
  Notes& notes() { return notes_; }

 private:
  GlobalMemory* memory_;
  GlobalHistory history_;
  Allocation grid_workspace_;
  Notes notes_;
};

}  // namespace warpsweep::emulator
