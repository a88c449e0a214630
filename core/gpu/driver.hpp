// The functions of CUDA's driver API. They are looked up by name, so the program also starts where there is no driver.
#pragma once

#include <cudaTypedefs.h>

namespace warpsweep::cuda {

// `version` is the CUDA version that gave the function the wanted signature, such as 12040. A driver refuses to look up
// any function at a version later than its own. Null if the driver lacks the function.
void* find_in_driver(const char* name, int version);

}  // namespace warpsweep::cuda

// A typed pointer to a function of the driver. Every driver that can run this program has the functions up to version
// 12000. A later function may be null.
#define WARPSWEEP_DRIVER(name, version)                                                               \
  [] {                                                                                                \
    static const auto function =                                                                      \
        reinterpret_cast<PFN_##name##_v##version>(::warpsweep::cuda::find_in_driver(#name, version)); \
    return function;                                                                                  \
  }()
