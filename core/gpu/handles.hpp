// CUDA's errors and handles, in C++ terms.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "device/memory.hpp"

namespace warpsweep::cuda {

// Throws CaseEnded, as failed, unless `error` is cudaSuccess.
void check(cudaError_t error);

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
