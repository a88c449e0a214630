// CUDA's errors and handles, in C++ terms.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "device/memory.hpp"

namespace warpsweep::cuda {

// Throws CaseEnded, as failed, unless `error` is cudaSuccess.
void check(cudaError_t error);

// Looks up a function of the driver API, in its CUDA 12.5 version. Null if the driver lacks the function.
void* find_in_driver(const char* name);
constexpr unsigned driver_function_version = 12050;

template <class Function>
Function driver_function(const char* name) {
  return reinterpret_cast<Function>(find_in_driver(name));
}

struct Destroy {
  void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
  void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
};
using OwnedStream = std::unique_ptr<CUstream_st, Destroy>;
using OwnedEvent = std::unique_ptr<CUevent_st, Destroy>;

// The new stream synchronises with the default stream, so a kernel launched there by oversight is still timed.
OwnedStream make_stream();
OwnedEvent make_event(unsigned flags);
double seconds_between(const OwnedEvent& start, const OwnedEvent& stop);
Allocation allocate(MemoryKind space, uint64_t bytes);

}  // namespace warpsweep::cuda
