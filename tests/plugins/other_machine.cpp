// Preloaded, this makes a real GPU look like one on the machine that the variable OTHER_MACHINE names.
//   driver-535: the driver lacks the functions that came after CUDA 12.2.
//   wsl: the kernel is Microsoft's, and the card has 1 GiB free, which allocations may exceed.
#include <cudaTypedefs.h>
#include <dlfcn.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

PFN_cuGetProcAddress_v12000 real_lookup = nullptr;
PFN_cuMemGetInfo_v3020 real_memory_info = nullptr;

bool is_machine(std::string_view name) {
  const char* asked = std::getenv("OTHER_MACHINE");
  return asked != nullptr && asked == name;
}

CUresult small_memory_info(size_t* free, size_t* total) {
  const CUresult result = real_memory_info(free, total);
  *free = size_t{1} << 30;
  return result;
}

CUresult look_up(const char* symbol, void** function, int version, cuuint64_t flags,
                 CUdriverProcAddressQueryResult* status) {
  const CUresult result = real_lookup(symbol, function, version, flags, status);
  const std::string_view name = symbol;
  if (name == "cuGetProcAddress" && version >= 12000) *function = reinterpret_cast<void*>(look_up);
  if (is_machine("driver-535") && (name == "cuFuncGetParamInfo" || name == "cuCtxRecordEvent")) *function = nullptr;
  if (is_machine("wsl") && name == "cuMemGetInfo") {
    real_memory_info = reinterpret_cast<PFN_cuMemGetInfo_v3020>(*function);
    *function = reinterpret_cast<void*>(small_memory_info);
  }
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
extern "C" void* dlsym(void* library, const char* symbol) noexcept {
  static const auto real = reinterpret_cast<decltype(&dlsym)>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"));
  void* found = real(library, symbol);
  if (found == nullptr || std::string_view(symbol) != "cuGetProcAddress_v2") return found;
  real_lookup = reinterpret_cast<PFN_cuGetProcAddress_v12000>(found);
  return reinterpret_cast<void*>(look_up);
}

extern "C" int uname(utsname* system) noexcept {
  const auto result = static_cast<int>(syscall(SYS_uname, system));
  if (is_machine("wsl")) std::snprintf(system->release, sizeof system->release, "5.15.167.4-microsoft-standard-WSL2");
  return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
