// The emulator as a plugin sees it: launches, and the memory that they may touch.
#pragma once

#include <warpsweep/emulator_abi.h>

#include <exception>
#include <map>
#include <utility>

#include "device/device.hpp"
#include "emulator/engine/launches.hpp"
#include "emulator/engine/loaded_module.hpp"
#include "emulator/findings/host_guard.hpp"

namespace warpsweep::emulator {

// Runs kernels on the host, to find bugs and count memory requests with no GPU. It owns the emulated memory, and the
// table of services that a plugin calls. The table points back to this object, so an Emulator cannot move.
class Emulator final : public Tracer {
 public:
  Emulator();
  Emulator(const Emulator&) = delete;
  Emulator& operator=(const Emulator&) = delete;

  [[nodiscard]] const ws_emulator* services() const override { return &services_; }
  void expose(const Region& region, const std::string& label, uint64_t element_bytes, BufferUse use) override {
    memory_.add(region, label, element_bytes, use);
  }
  void limit_case_to(double seconds) override { limits_.case_seconds = limits_.most_seconds = seconds; }
  void limit_launches_to(double seconds) override { limits_.most_seconds = seconds; }
  void tell_of_failures(std::function<void(const CaseEnded&)> listener) override {
    failure_listener_ = std::move(listener);
  }
  void sample_blocks(bool is_on) override { limits_.samples_blocks = is_on; }
  Trace take_trace() override { return std::exchange(trace_, {}); }
  Notes& notes() override { return ptx_.notes(); }

  // Throws CaseEnded, as skipped, if the buffer is too large to emulate.
  Allocation allocate(uint64_t bytes);
  [[nodiscard]] uint64_t allocated_bytes() const { return allocated_bytes_; }
  // The memory lasts until the plugin releases it. Null if the allocation fails, or an earlier call has failed.
  void* allocate_for_plugin(uint64_t bytes, MemoryKind space) noexcept;
  void release_for_plugin(void* data);

  // Runs a plugin's code. If a call into the emulator fails, the plugin sees only an error code; this function then
  // throws the real reason, whatever the plugin did with the error.
  void run(const Action& action);
  // Serves a call from a plugin, which no exception may cross: the first exception is kept for `run` to throw, and
  // later calls are skipped. Returns whether no call has failed so far.
  bool keeping_failure(const Action& call) noexcept;

  void run(Kernel& kernel, const PtxLaunch& launch);
  // The same for a launch that `watch` reports as `seen`.
  void run(Kernel& kernel, const PtxLaunch& launch, SeenKernel seen);
  // Notes the launches of plugins in `seen`, until the Undo ends.
  Undo watch(SeenLaunch& seen) {
    seen_ = &seen;
    return Undo([this] { seen_ = nullptr; });
  }
  // Loads a plugin's PTX, once. Modules are cached by the text's address, so the text must live as long as the process.
  LoadedModule& module_of(std::string_view text);

  GlobalMemory& memory() { return memory_; }
  GlobalHistory& history() { return ptx_.history(); }
  HostGuard& guard() { return guard_; }

 private:
  void require_room_for(uint64_t bytes) const;
  void rethrow_failure();

  ws_emulator services_{};
  GlobalMemory memory_;
  uint64_t allocated_bytes_ = 0;
  std::map<void*, Allocation> plugin_allocations_;
  PtxLaunches ptx_{memory_};
  std::map<const char*, LoadedModule> modules_;
  HostGuard guard_{memory_};
  LaunchLimits limits_;
  Trace trace_;
  SeenLaunch* seen_ = nullptr;
  std::exception_ptr failure_;
  std::function<void(const CaseEnded&)> failure_listener_;
};

}  // namespace warpsweep::emulator
