// Finds where a plugin's host code touches device memory, which would otherwise go unnoticed on the emulator.
#pragma once

#include <atomic>
#include <csignal>

#include "emulator/engine/global_memory.hpp"
#include "emulator/findings/finding.hpp"
#include "system/undo.hpp"

namespace warpsweep::emulator {

// While the guard is raised, the pages of device buffers are inaccessible, and a SIGSEGV handler records the first
// touch. The handler is global, so a process may have at most one HostGuard.
class HostGuard {
 public:
  explicit HostGuard(const GlobalMemory& memory) : memory_(&memory) {}

  // Protects device memory until the returned Undo is destroyed.
  [[nodiscard]] Undo raise();
  // Lifts the protection until the returned Undo is destroyed, so that the emulator can do its own work.
  [[nodiscard]] Undo lower();
  // Throws CaseEnded, as wrong, if the host has touched device memory since the last call.
  void require_untouched();

 private:
  static void on_fault(int signal, siginfo_t* fault, void* context);
  void protect(int rights) const;

  const GlobalMemory* memory_;
  bool is_raised_ = false;
  struct sigaction earlier_handler_ {};
  std::atomic<bool> is_touched_ = false;
  std::string touched_buffer_;
  std::array<void*, 16> callers_{};  // The backtrace of the first touch, from the handler outwards.
};

}  // namespace warpsweep::emulator
