// A tree for every few elements spends its time at barriers. Here each thread first adds up many elements in a
// register, and the one tree that is left runs on shuffles, which pass registers between a warp's lanes.
#pragma once

#include <warpsweep/plugin.cuh>

namespace reduction {

template <class T>
__device__ T warp_sum(T value) {
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

// For a block of whole warps. Only the first warp gets the sum. Put a barrier between two calls.
template <class T>
__device__ T block_sum(T value) {
  __shared__ T warp_sums[32];
  const unsigned thread = ws::thread_in_block();
  value = warp_sum(value);
  if (thread % 32 == 0) warp_sums[thread / 32] = value;
  __syncthreads();
  if (thread < 32) value = warp_sum<T>(thread < ws::block_size() / 32 ? warp_sums[thread] : 0);
  return value;
}

template <class T>
__device__ T thread_sum(const T* in, size_t n) {
  T sum = 0;
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) sum += in[i];
  return sum;
}

// A sum for each block. A second launch, of one block, adds those up.
template <class T>
__global__ void sum_by_shuffles(const T* in, size_t n, T* block_sums) {
  const T sum = block_sum(thread_sum(in, n));
  if (ws::thread_in_block() == 0) block_sums[ws::block_index()] = sum;
}

// Each block adds its sum straight to the total, which must start at zero. Blocks arrive in any order, so the last
// bits of a floating-point total may differ from run to run.
template <class T>
__global__ void sum_by_atomics(const T* in, size_t n, T* total) {
  const T sum = block_sum(thread_sum(in, n));
  if (ws::thread_in_block() == 0) atomicAdd(total, sum);
}

}  // namespace reduction
