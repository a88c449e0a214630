// Runs a launch's blocks, one after another, on one host thread.
#pragma once

#include <warpsweep/emulator_abi.h>

#include <functional>
#include <optional>
#include <vector>

#include "device/emulator/global_memory.hpp"
#include "device/emulator/source/shared_memory.hpp"
#include "device/emulator/source/variables.hpp"
#include "device/emulator/source/warp.hpp"

namespace warpsweep::emulator {

// An access by the plugin's host code, on any thread.
using HostAccess = std::function<void(const void* pc, uintptr_t address)>;

class BlockRunner {
 public:
  BlockRunner();

  // Fills in the functions that kernels call. They act on the runner whose lane is calling.
  static void offer_kernel_services(ws_emulator& table, HostAccess host_access);

  // Call it on the host thread that will run the blocks.
  void begin_launch(const ws_emulated_launch& launch, const Module& module, const GlobalMemory& memory,
                    WrittenVariables& variables);
  // After a finding, or once `abandoned` holds, the next call must be begin_launch.
  std::optional<Finding> run_block(uint64_t block, const std::function<bool()>& abandoned);
  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  bool resume(Lane& lane);
  bool pass_barrier();

  // These run on a lane's fiber.
  [[noreturn]] static void run_threads(void* self);
  void wait(LaneState state, const void* pc);
  void make_room();
  void note(const void* pc, const void* frame, Step step);
  void access(const void* pc, const void* frame, uintptr_t address, uint64_t bytes, uint32_t flags);
  [[nodiscard]] bool is_private(uintptr_t address) const;
  void check_global(uintptr_t address, uint64_t bytes, const ThreadAccess& access);
  void stop_at(Finding finding);

  Allocation stacks_;
  std::vector<Lane> lanes_;
  std::vector<Warp> warps_;
  WarpHost host_;
  Lane* lane_ = nullptr;  // The one that is running.

  ws_emulated_launch launch_{};
  ws_builtins builtins_{};
  const Module* module_ = nullptr;
  const GlobalMemory* memory_ = nullptr;
  WrittenVariables* variables_ = nullptr;
  uintptr_t thread_storage_ = 0;
  BlockOrder order_;
  SharedMemory shared_;
  uint32_t barrier_votes_ = 0;
  Counts counts_;
  std::optional<Finding> finding_;
};

}  // namespace warpsweep::emulator
