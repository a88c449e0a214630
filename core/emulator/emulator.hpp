// The emulator as a plugin sees it: launches, and the memory that they may touch.
#pragma once

#include <warpsweep/emulator_abi.h>

#include <cmath>
#include <exception>
#include <map>
#include <utility>

#include "device/device.hpp"
#include "emulator/engine/launches.hpp"
#include "emulator/engine/loaded_module.hpp"
#include "emulator/findings/host_guard.hpp"

namespace warpsweep::emulator {

class Emulator final : public Tracer {
 public:
  Emulator();
  Emulator(const Emulator&) = delete;
  Emulator& operator=(const Emulator&) = delete;

  [[nodiscard]] const ws_emulator* services() const override { return &services_; }
  void expose(const Region& region, const std::string& label, uint64_t element_bytes, BufferUse use) override {
    memory_.add(region, label, element_bytes, use);
  }
  void limit_launches_to(double seconds) override { most_launch_seconds_ = seconds; }
  Trace take_trace() override { return std::exchange(trace_, {}); }

  // Throws CaseEnded, as skipped, if it is too large to emulate.
  Allocation allocate(uint64_t bytes);
  [[nodiscard]] uint64_t allocated_bytes() const { return allocated_bytes_; }
  // It lasts until the plugin releases it. Null if it cannot be had.
  void* allocate_for_plugin(uint64_t bytes, MemoryKind space) noexcept;

  // Runs a plugin's code. The plugin learns only that a call failed: this throws the reason, whatever it made of that.
  void run(const Action& action);
  // For a plugin's call, which no exception may cross. Gives whether all has gone well so far.
  bool keeping_failure(const Action& call) noexcept;

  void run(Kernel& kernel, const PtxLaunch& launch);
  // A plugin's, whose text lives as long as the process.
  LoadedModule& module_of(std::string_view text);

  GlobalMemory& memory() { return memory_; }
  GlobalHistory& history() { return ptx_.history(); }
  HostGuard& guard() { return guard_; }

 private:
  void rethrow_failure();

  ws_emulator services_{};
  GlobalMemory memory_;
  uint64_t allocated_bytes_ = 0;
  std::map<void*, Allocation> plugin_allocations_;
  PtxLaunches ptx_{memory_};
  std::map<const char*, LoadedModule> modules_;
  HostGuard guard_{memory_};
  double most_launch_seconds_ = HUGE_VAL;
  Trace trace_;
  std::exception_ptr failure_;
};

}  // namespace warpsweep::emulator
