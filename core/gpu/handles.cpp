#include "gpu/handles.hpp"

#include <cmath>
#include <string>

#include "model/record.hpp"
#include "system/host.hpp"

namespace warpsweep::cuda {

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  const EndCause cause = error == cudaErrorMemoryAllocation ? EndCause::out_of_memory
                         : error == cudaErrorIllegalAddress || error == cudaErrorInvalidAddressSpace
                             ? EndCause::stray_access
                             : EndCause::other;
  throw CaseEnded(Status::failed, std::string("CUDA error: ") + cudaGetErrorString(error), cause);
}

OwnedStream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  return OwnedStream(stream);
}

OwnedEvent make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags));
  return OwnedEvent(event);
}

double seconds_between(const OwnedEvent& start, const OwnedEvent& stop) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
  return std::round(1e6 * milliseconds) / 1e9;
}

Allocation allocate(MemoryKind space, uint64_t bytes) {
  if (space == MemoryKind::pageable) return allocate_on_host(bytes);
  const bool pinned = space == MemoryKind::pinned;
  if (!pinned && is_wsl()) {
    // Windows lets cudaMalloc exceed the card's memory. Kernels would then reach the excess over PCIe.
    size_t free = 0, total = 0;
    check(cudaMemGetInfo(&free, &total));
    if (bytes > free) skip_for_memory(space, bytes);
  }
  void* data = nullptr;
  const cudaError_t error = pinned ? cudaHostAlloc(&data, bytes, cudaHostAllocMapped) : cudaMalloc(&data, bytes);
  if (error == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    skip_for_memory(space, bytes);
  }
  check(error);
  return {static_cast<std::byte*>(data), pinned ? cudaFreeHost : cudaFree};
}

}  // namespace warpsweep::cuda
