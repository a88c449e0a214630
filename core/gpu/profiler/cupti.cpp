#include "gpu/profiler/cupti.hpp"

#include <cupti_profiler_target.h>
#include <cupti_target.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <filesystem>
#include <mutex>
#include <vector>

#include "gpu/driver.hpp"
#include "system/host.hpp"
#include "system/program.hpp"

namespace warpsweep::cuda {
namespace {

namespace fs = std::filesystem;

// In order: the loader's own path, the toolkit that built this program, and the toolkit of the nvcc on the PATH.
std::vector<fs::path> cupti_folders() {
  std::vector<fs::path> folders{"", WARPSWEEP_CUPTI_FOLDER};
  if (const std::string nvcc = find_program("nvcc"); !nvcc.empty()) {
    const fs::path toolkit = fs::canonical(nvcc).parent_path().parent_path();
    for (const char* folder : {"lib64", "extras/CUPTI/lib64", "lib"}) folders.push_back(toolkit / folder);
  }
  return folders;
}

void* open_cupti() {
  const std::string file = fmt::format("libcupti.so.{}", CUDA_VERSION / 1000);
  void* found = nullptr;
  for (const fs::path& folder : cupti_folders()) {
    if (found == nullptr) found = dlopen((folder / file).c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  return found;
}

void* cupti() {
  static void* const library = open_cupti();
  return library;
}

// CUPTI opens these libraries by their bare names. Outside the loader's path, that works only if they are loaded.
void open_profiling_libraries() {
  if (link_map* loaded = nullptr; cupti() != nullptr && dlinfo(cupti(), RTLD_DI_LINKMAP, &loaded) == 0) {
    for (const char* needed : {"libnvperf_host.so", "libnvperf_target.so"})
      dlopen(fs::path(loaded->l_name).replace_filename(needed).c_str(), RTLD_NOW | RTLD_LOCAL);
  }
}

}  // namespace

void* find_in_cupti(const char* function) {
  void* found = cupti() == nullptr ? nullptr : dlsym(cupti(), function);
  if (found == nullptr)
    throw CountersUnavailable("CUPTI was not found; add the toolkit's library folder to LD_LIBRARY_PATH");
  return found;
}

void* find_in_profiler(const char* function) {
  static std::once_flag opened;
  std::call_once(opened, open_profiling_libraries);
  return find_in_cupti(function);
}

void check_cupti(const char* function, CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) {
    throw CountersUnavailable(fmt::format(
        "this user may not read the GPU's counters ({})",
        is_wsl() ? "in Windows, allow that under Developer, Manage GPU Performance Counters, in NVIDIA's control panel"
                 : "the driver's NVreg_RestrictProfilingToAdminUsers"));
  }
  const char* text = "an unknown error";
  WARPSWEEP_PLAIN_CUPTI(cuptiGetResultString, result, &text);
  throw CountersRefused(fmt::format("{} gave {}", function, text));
}

const char* start_cupti(int ordinal) {
  WARPSWEEP_CUPTI(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params);
  return WARPSWEEP_CUPTI(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params,
                         .deviceIndex = static_cast<size_t>(ordinal))
      .pChipName;
}

CUcontext current_context() {
  CUcontext context = nullptr;
  WARPSWEEP_DRIVER(cuCtxGetCurrent, 4000)(&context);
  return context;
}

}  // namespace warpsweep::cuda
