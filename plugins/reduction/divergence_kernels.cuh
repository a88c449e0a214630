// A warp issues one instruction at a time. Where its lanes take different branches, it runs each branch in turn with
// the other lanes idle. Here every branch is as long as any other, so only who takes which can change the time.
#pragma once

#include <warpsweep/plugin.cuh>

namespace reduction {

constexpr unsigned most_paths = 32;

// `steps` times, x becomes x * factor + term.
struct Recurrence {
  unsigned factor, term, steps;
};

// Each path is code of its own, which works on x + Path and gives the same result. Inlined, the compiler could merge
// them.
template <unsigned Path>
__device__ __noinline__ unsigned follow_path(unsigned x, Recurrence work) {
  const unsigned term = work.term + Path * (1 - work.factor);
  x += Path;
#pragma unroll 8
  for (unsigned step = 0; step < work.steps; ++step) x = x * work.factor + term;
  return x - Path;
}

template <unsigned First = 0>
__device__ inline unsigned branch_to(unsigned path, unsigned x, Recurrence work) {
  if constexpr (First + 1 < most_paths) {
    if (path != First) return branch_to<First + 1>(path, x, work);
  }
  return follow_path<First>(x, work);
}

// Neighbouring lanes part ways, so each warp runs every path.
static __global__ void branch_by_lane(const unsigned* in, unsigned* out, size_t n, unsigned paths, Recurrence work) {
  const size_t i = ws::thread_index();
  if (i < n) out[i] = branch_to(unsigned(i % paths), in[i], work);
}

// Neighbouring warps part ways. That is free: each has an instruction stream of its own.
static __global__ void branch_by_warp(const unsigned* in, unsigned* out, size_t n, unsigned paths, Recurrence work) {
  const size_t i = ws::thread_index();
  if (i < n) out[i] = branch_to(unsigned(i / 32 % paths), in[i], work);
}

}  // namespace reduction
