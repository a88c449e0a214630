// Shows where a plugin's host code touches device memory, though that code reports nothing: the pages are made
// unreadable while it runs. There is at most one in a process.
#pragma once

#include <atomic>
#include <csignal>

#include "emulator/engine/global_memory.hpp"
#include "emulator/findings/finding.hpp"
#include "system/undo.hpp"

namespace warpsweep::emulator {

class HostGuard {
 public:
  explicit HostGuard(const GlobalMemory& memory) : memory_(&memory) {}

  // Until the result ends.
  [[nodiscard]] Undo raise();
  // The same, for the emulator's own work meanwhile.
  [[nodiscard]] Undo lower();
  // Throws CaseEnded, as wrong, if the host has touched any since the last call.
  void require_untouched();

 private:
  static void on_fault(int signal, siginfo_t* fault, void* context);
  void protect(int rights) const;

  const GlobalMemory* memory_;
  bool is_raised_ = false;
  struct sigaction earlier_handler_ {};
  std::atomic<bool> is_touched_ = false;
  std::string touched_buffer_;
  std::array<void*, 16> callers_{};  // From the handler outwards.
};

}  // namespace warpsweep::emulator
