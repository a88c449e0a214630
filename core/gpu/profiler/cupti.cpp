#include "gpu/profiler/cupti.hpp"

#include <cupti_profiler_target.h>
#include <cupti_target.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <filesystem>
#include <vector>

#include "gpu/handles.hpp"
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
  // CUPTI opens these libraries by their bare names. Outside the loader's path, that works only if they are loaded.
  if (link_map* loaded = nullptr; found != nullptr && dlinfo(found, RTLD_DI_LINKMAP, &loaded) == 0) {
    for (const char* needed : {"libnvperf_host.so", "libnvperf_target.so"})
      dlopen(fs::path(loaded->l_name).replace_filename(needed).c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  return found;
}

}  // namespace

void* find_in_cupti(const char* function) {
  static void* const library = open_cupti();
  void* found = library == nullptr ? nullptr : dlsym(library, function);
  if (found == nullptr)
    throw CountersUnavailable("CUPTI was not found; add the toolkit's library folder to LD_LIBRARY_PATH");
  return found;
}

void check_cupti(const char* function, CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES)
    throw CountersUnavailable(
        "this user may not read the GPU's counters (the driver's NVreg_RestrictProfilingToAdminUsers)");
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
  driver_function<decltype(&cuCtxGetCurrent)>("cuCtxGetCurrent")(&context);
  return context;
}

}  // namespace warpsweep::cuda
