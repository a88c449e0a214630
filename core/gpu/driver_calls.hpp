// The calls to CUDA's driver, as a listener hears of them.
#pragma once

#include <cuda.h>

#include "gpu/profiler/listening.hpp"

namespace warpsweep::cuda {

// A kernel's launch, as the driver is asked for it.
struct DriverLaunch {
  // The driver launches what these two hold when `DriverListener::before` returns.
  CUfunction& handle;  // It may be a CUkernel.
  void**& arguments;   // Null if they are given as one block of bytes.

  CUfunction function;  // The kernel of `handle`, in the current context.
  const char* name;     // Mangled.
  Dim3 grid, block;
  uint64_t shared_bytes;
  CUstream stream;         // Null for the legacy default stream.
  bool is_captured;        // The launch is being recorded into a graph, and does not run yet.
  void** extra = nullptr;  // The driver's list that holds the arguments as one block, if they are given so.
  bool is_cooperative = false;
  std::optional<Dim3> cluster{};
};

// Calls come one at a time, from the thread that calls the driver. A listener's own CUDA calls are not reported.
class DriverListener {
 public:
  virtual ~DriverListener() = default;

  virtual void before(DriverLaunch& launch) = 0;
  virtual void after(const DriverLaunch& launch, CUresult result) = 0;
  // Any other call, by its name with no suffix: "cuMemAlloc".
  virtual void other_call(std::string_view /*name*/) {}
};

// Whether the driver declined a launch for its shape or resources, and not for an earlier kernel's fault.
inline bool is_refusal(CUresult result) {
  return result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ||
         result == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE || result == CUDA_ERROR_INVALID_CLUSTER_SIZE;
}

}  // namespace warpsweep::cuda
