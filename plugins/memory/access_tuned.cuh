// The add at the speed of device memory. Each thread takes 16 bytes of each vector, which keeps four times the bytes
// in flight. From sm_90 on, a block fetches its whole piece of a vector with one bulk copy.
// experiments/tuning/add.yaml sweeps the block.
#pragma once

#include <warpsweep/plugin.cuh>

#include "../common/bulk_copy.cuh"

namespace memory {

template <class T>
__device__ __forceinline__ ws::Packs<T> add_packs(const T* a, const T* b, size_t n, size_t first) {
  ws::Packs<T> left, right;
  left.load(a, n, first);
  right.load(b, n, first);
#pragma unroll
  for (unsigned k = 0; k < left.size; ++k) left[k] += right[k];
  return left;
}

template <class T, unsigned Threads>
__global__ void __launch_bounds__(Threads)
    add_tuned(const T* __restrict__ a, const T* __restrict__ b, T* __restrict__ sum, size_t n) {
  constexpr unsigned piece = Threads * ws::Packs<T>::size;
  const size_t start = size_t{blockIdx.x} * piece;
  const unsigned own = threadIdx.x * ws::Packs<T>::size;
#if __CUDA_ARCH__ >= 900
  if (start + piece <= n) {
    alignas(128) __shared__ T from_a[piece], from_b[piece];
    __shared__ common::BulkCopies copies;
    if (threadIdx.x == 0) {
      copies.expect(sizeof from_a + sizeof from_b);
      copies.start(from_a, a + start, sizeof from_a);
      copies.start(from_b, b + start, sizeof from_b);
    }
    __syncthreads();
    copies.wait();
    add_packs(from_a, from_b, piece, own).store(sum + start, piece, own);
    return;
  }
#endif
  add_packs(a, b, n, start + own).store(sum, n, start + own);
}

}  // namespace memory
