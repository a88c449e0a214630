// The emulator as a plugin sees it: launches, and the memory that they may touch.
#pragma once

#include <warpsweep/emulator_abi.h>

#include <cmath>
#include <exception>
#include <map>
#include <mutex>
#include <utility>

#include "device/device.hpp"
#include "device/emulator/source/launches.hpp"

namespace warpsweep::emulator {

class Engine final : public Tracer {
 public:
  Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  [[nodiscard]] const ws_emulator* services() const override { return &services_; }
  void expose(const Region& region, const std::string& label, uint64_t element_bytes) override {
    memory_.add(region, label, element_bytes);
  }
  void limit_launches_to(double seconds) override { most_launch_seconds_ = seconds; }
  Trace take_trace() override { return std::exchange(trace_, {}); }
  std::vector<WrittenVariable> take_written_variables() override { return source_.take_written_variables(); }

  // Throws CaseEnded, as skipped, if it is too large to emulate.
  Allocation allocate(uint64_t bytes);
  [[nodiscard]] uint64_t allocated_bytes() const { return allocated_bytes_; }
  // Throws what ended a launch since the last call, if anything did.
  void rethrow_failure();

 private:
  void check_host_access(const void* pc, uintptr_t address);
  template <class Body>
  bool keeping_failure(const Body& body) noexcept;

  ws_emulator services_{};
  GlobalMemory memory_;
  uint64_t allocated_bytes_ = 0;
  std::map<void*, Allocation> plugin_allocations_;
  SourceLaunches source_;
  double most_launch_seconds_ = HUGE_VAL;
  Trace trace_;
  std::exception_ptr failure_;
  std::mutex host_finding_;
};

}  // namespace warpsweep::emulator
