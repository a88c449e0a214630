// The runner's own kernels. Each `queue` function queues one kernel, and returns the launch's error.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "device/rewrite.hpp"
#include "device/tally.hpp"

namespace warpsweep::cuda {

// How the host and the runner's kernels signal each other. Lives in pinned memory, which both can see.
struct Signals {
  uint32_t released = 0;  // The last ticket that the host has let through.
  uint32_t gave_up = 0;   // Set by a gate whose patience ran out.
  double sm_clock = 0;
  uint64_t kernel_number = 0;
  uint64_t longest_pause_ns = 0;
};

// Loads the kernels, and launches none. An error means that this build has no code that the current GPU can run.
cudaError_t load_own_kernels();
// Holds the stream until the host releases `ticket`, or `patience_ns` have passed.
cudaError_t queue_gate(cudaStream_t stream, volatile Signals* signals, uint32_t ticket, uint64_t patience_ns);
// Counts a multiprocessor's cycles against the wall clock, and sets `sm_clock`.
cudaError_t queue_clock_reading(cudaStream_t stream, volatile Signals* signals);
// Sets `kernel_number` to this kernel's number. The driver numbers the kernels of a process as they are launched.
cudaError_t queue_number_reading(cudaStream_t stream, volatile Signals* signals);
// An empty kernel, which marks where a sample begins or ends among CUPTI's records.
cudaError_t queue_edge(cudaStream_t stream);
constexpr const char* edge_kernel_name = "warpsweep_sample_edge";
// Spins for `duration_ns`, and sets `longest_pause_ns` to the longest time that the kernel was kept off the GPU.
cudaError_t queue_pause_watch(cudaStream_t stream, volatile Signals* signals, uint64_t duration_ns);
// Reads all of a region of zeros, whose size is a multiple of 16.
cudaError_t queue_reading(cudaStream_t stream, const Region& zeros, unsigned sms);
// Adds one to each 32-bit word.
cudaError_t queue_increment(cudaStream_t stream, const Region& words);
// Adds the comparison's findings to `tally`, which must start as zeros.
cudaError_t queue_comparison(cudaStream_t stream, const Comparison& comparison, DifferenceTally* tally, unsigned sms);
cudaError_t queue_rewrite(cudaStream_t stream, const Rewrite& rewrite, unsigned sms);

}  // namespace warpsweep::cuda
