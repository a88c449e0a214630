#include "gpu/driver.hpp"

#include <dlfcn.h>

namespace warpsweep::cuda {

// CUDA's runtime could look functions up too, but capture's library must not start a runtime within a user's program.
void* find_in_driver(const char* name, int version) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  static const auto find =
      reinterpret_cast<PFN_cuGetProcAddress_v12000>(driver == nullptr ? nullptr : dlsym(driver, "cuGetProcAddress_v2"));
  void* function = nullptr;
  if (find != nullptr) find(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
  return function;
}

}  // namespace warpsweep::cuda
