// The runner's own kernels. Each function queues one, and returns the launch's error.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "device/nudge.hpp"

namespace warpsweep::cuda {

// Lives in pinned memory, where the host and the GPU both see it.
struct Signals {
  uint32_t released = 0;  // The last ticket that the host has let through.
  uint32_t gave_up = 0;   // A gate stopped waiting.
  double sm_clock = 0;
  uint64_t kernel_number = 0;
  uint64_t longest_pause_ns = 0;
};

// A Difference, as atomics can gather it.
struct DifferenceTally {
  unsigned long long inverted_first = 0;  // With its bits flipped, so that the largest is the first and 0 is none.
  unsigned long long failures = 0;
  unsigned worst_bits = 0;  // A float that is not negative sorts as its bits do.
};

// Holds the stream until the host releases `ticket`, or `patience_ns` have passed.
cudaError_t queue_gate(cudaStream_t stream, volatile Signals* signals, uint32_t ticket, uint64_t patience_ns);
// Counts a multiprocessor's cycles against the wall clock, and sets `sm_clock`.
cudaError_t queue_clock_reading(cudaStream_t stream, volatile Signals* signals);
// Sets `kernel_number` to its own. The driver numbers the kernels of a process as they are launched.
cudaError_t queue_number_reading(cudaStream_t stream, volatile Signals* signals);
// Runs for so long, and sets `longest_pause_ns` to the longest that it was kept off the GPU.
cudaError_t queue_pause_watch(cudaStream_t stream, volatile Signals* signals, uint64_t duration_ns);
// Reads all of a region of zeros, whose size is a multiple of 16.
cudaError_t queue_reading(cudaStream_t stream, const Region& zeros, unsigned sms);
// Adds one to each 32-bit word.
cudaError_t queue_increment(cudaStream_t stream, const Region& words);
// Adds what it finds to `tally`, which starts as zeros.
cudaError_t queue_comparison(cudaStream_t stream, const Comparison& comparison, DifferenceTally* tally, unsigned sms);
cudaError_t queue_nudge(cudaStream_t stream, const Nudge& nudge, unsigned sms);

}  // namespace warpsweep::cuda
