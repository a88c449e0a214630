// Sums and prefix sums over a warp or a block. A block must be whole warps.
#pragma once

#include <warpsweep/plugin.cuh>

namespace quicksort {

__device__ inline unsigned warp_sum(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0U, value);
#else
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
#endif
}

__device__ inline unsigned warp_max(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(~0U, value);
#else
  for (int distance = 16; distance > 0; distance /= 2) value = max(value, __shfl_xor_sync(~0U, value, distance));
  return value;
#endif
}

// The sum of this lane's value and those before it. Each step doubles the lanes that it covers.
template <class T>
__device__ T warp_prefix(T value, unsigned lane) {
#pragma unroll
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const T earlier = __shfl_up_sync(~0U, value, distance);
    if (lane >= distance) value += earlier;
  }
  return value;
}

// The sum of this thread's value and those before it. Put a barrier between two calls.
template <class T>
__device__ T block_prefix(T value) {
  __shared__ T warp_totals[32];
  const unsigned lane = ws::thread_in_block() % 32;
  const unsigned warp = ws::thread_in_block() / 32;
  value = warp_prefix(value, lane);
  if (lane == 31) warp_totals[warp] = value;
  __syncthreads();
  const T earlier_warps = warp_prefix<T>(lane < warp ? warp_totals[lane] : 0, lane);
  return value + __shfl_sync(~0U, earlier_warps, 31);
}

}  // namespace quicksort
