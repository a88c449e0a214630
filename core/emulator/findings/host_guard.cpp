#include "emulator/findings/host_guard.hpp"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <execinfo.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/record.hpp"

namespace warpsweep::emulator {
namespace {

HostGuard* raised_guard = nullptr;

// Debug information is read only from the plugin's own file. The standard search could go to a debuginfod server.
int no_separate_debug_file(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/, Dwarf_Addr /*base*/,
                           const char* /*file*/, const char* /*link*/, GElf_Word /*checksum*/, char** /*found*/) {
  return -1;
}

// The source line of a host instruction. Empty if the instruction is outside a plugin, or has no line number.
std::optional<SourceLine> plugin_line_of(const void* instruction) {
  Dl_info symbol{};
  link_map* library = nullptr;
  if (dladdr1(instruction, &symbol, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) == 0) return {};
  const std::string_view path = symbol.dli_fname;
  const bool is_loaded_from_memory = path.starts_with("/proc/self/fd/");  // True of a plugin that the runner built.
  if (!path.ends_with(".emu.so") && !is_loaded_from_memory) return {};

  static const Dwfl_Callbacks callbacks{nullptr, no_separate_debug_file, nullptr, nullptr};
  const std::unique_ptr<Dwfl, void (*)(Dwfl*)> session(dwfl_begin(&callbacks), dwfl_end);
  Dwfl_Module* module = dwfl_report_elf(session.get(), library->l_name, library->l_name, -1, library->l_addr, true);
  dwfl_report_end(session.get(), nullptr, nullptr);
  int line = 0;
  const char* file = dwfl_lineinfo(dwfl_module_getsrc(module, reinterpret_cast<uintptr_t>(instruction)), nullptr, &line,
                                   nullptr, nullptr, nullptr);
  return file != nullptr ? std::optional(SourceLine{file, line}) : std::nullopt;
}

}  // namespace

void HostGuard::protect(int rights) const {
  static const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  memory_->for_each_device_buffer([&](const GlobalMemory::Extent& buffer) {
    const uintptr_t start = buffer.start / page * page;
    mprotect(std::bit_cast<void*>(start), buffer.start + buffer.bytes - start, rights);
  });
}

// Records the touch and then lets the access through, so that the plugin's call can end as usual.
void HostGuard::on_fault(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  HostGuard& guard = *raised_guard;
  const std::string* label = guard.memory_->device_buffer_at(reinterpret_cast<uintptr_t>(fault->si_addr));
  if (label == nullptr) {
    sigaction(SIGSEGV, &guard.earlier_handler_, nullptr);
    std::raise(SIGSEGV);  // A SIGSEGV that was sent, not caused by a fault, would not recur by itself.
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
  std::optional<SourceLine> place;
  for (const void* caller : std::exchange(callers_, {})) {
    if (!place) place = plugin_line_of(caller);
  }
  throw CaseEnded(
      Status::wrong,
      (place ? place->text() + ": " : "") + "the host touches " + touched_buffer_ +
          ", which is device memory; copy it to the host, or in a plugin use its `initial` values or launch.read()");
}

}  // namespace warpsweep::emulator
