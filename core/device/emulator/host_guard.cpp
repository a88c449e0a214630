#include "device/emulator/host_guard.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device/emulator/source/module.hpp"
#include "model/record.hpp"

namespace warpsweep::emulator {
namespace {

HostGuard* raised_guard = nullptr;

// One that the runner has built is loaded from memory.
bool is_in_plugin(const void* code) {
  Dl_info found{};
  if (dladdr(code, &found) == 0) return false;
  const std::string_view file = found.dli_fname;
  return file.ends_with(".emu.so") || file.starts_with("/proc/self/fd/");
}

}  // namespace

void HostGuard::protect(int rights) const {
  static const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  memory_->for_each_device_buffer([&](const GlobalMemory::Extent& buffer) {
    const uintptr_t start = buffer.start / page * page;
    mprotect(std::bit_cast<void*>(start), buffer.start + buffer.bytes - start, rights);
  });
}

// The access is then let through, so that the plugin's call can end as usual.
void HostGuard::on_fault(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  HostGuard& guard = *raised_guard;
  const std::string* label = guard.memory_->device_buffer_at(reinterpret_cast<uintptr_t>(fault->si_addr));
  if (label == nullptr) {
    sigaction(SIGSEGV, &guard.earlier_handler_, nullptr);
    return;
  }
  if (!guard.is_touched_.exchange(true)) {
    guard.touched_buffer_ = *label;
    backtrace(guard.callers_.data(), static_cast<int>(guard.callers_.size()));
  }
  guard.protect(PROT_READ | PROT_WRITE);
}

Undo HostGuard::raise() {
  is_touched_ = false;
  raised_guard = this;
  struct sigaction handler {};
  handler.sa_sigaction = on_fault;
  handler.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &handler, &earlier_handler_);
  is_raised_ = true;
  protect(PROT_NONE);
  return Undo([this] {
    protect(PROT_READ | PROT_WRITE);
    is_raised_ = false;
    sigaction(SIGSEGV, &earlier_handler_, nullptr);
  });
}

Undo HostGuard::lower() {
  if (!std::exchange(is_raised_, false)) return {};
  protect(PROT_READ | PROT_WRITE);
  return Undo([this] {
    is_raised_ = true;
    protect(PROT_NONE);
  });
}

void HostGuard::require_untouched() {
  if (!is_touched_.exchange(false)) return;
  std::string place;
  for (const void* caller : std::exchange(callers_, {})) {
    if (!place.empty() || !is_in_plugin(caller)) continue;
    const Module plugin(caller);
    place = plugin.line_of(plugin.offset_of(caller) + 1).text() + ": ";
  }
  throw CaseEnded(Status::wrong, place + host_access_text(touched_buffer_));
}

}  // namespace warpsweep::emulator
