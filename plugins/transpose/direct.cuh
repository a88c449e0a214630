// One element a thread, straight from the input to the output. Both matrices are row-major: the input is
// rows x cols and the output cols x rows. A warp is 32 neighbours in x, and device memory moves in 32-byte sectors,
// so what matters is which side those neighbours walk along.
#pragma once

#include <warpsweep/plugin.cuh>

namespace transpose {

__device__ inline size_t global_x() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline size_t global_y() { return size_t{blockIdx.y} * blockDim.y + threadIdx.y; }

// No transpose: both sides run along rows. This is what one element a thread can reach at best.
template <class T>
__global__ void copy(const T* in, T* out, size_t rows, size_t cols) {
  const size_t row = global_y();
  const size_t col = global_x();
  if (row < rows && col < cols) out[row * cols + col] = in[row * cols + col];
}

// A warp reads along a row and writes down a column. Each thread's write touches a sector of its own.
template <class T>
__global__ void read_coalesced(const T* in, T* out, size_t rows, size_t cols) {
  const size_t row = global_y();
  const size_t col = global_x();
  if (row < rows && col < cols) out[col * rows + row] = in[row * cols + col];
}

// A warp reads down a column and writes along a row. Scattered reads cost less than scattered writes: the rest of
// each sector stays in L1, where the block's next warps find it, while every write goes through to L2.
template <class T>
__global__ void write_coalesced(const T* in, T* out, size_t rows, size_t cols) {
  const size_t row = global_x();
  const size_t col = global_y();
  if (row < rows && col < cols) out[col * rows + row] = in[row * cols + col];
}

// The same, asking for the read-only cache. That was a separate cache on Kepler; today it is L1 itself.
template <class T>
__global__ void ldg(const T* in, T* out, size_t rows, size_t cols) {
  const size_t row = global_x();
  const size_t col = global_y();
  if (row < rows && col < cols) out[col * rows + row] = __ldg(&in[row * cols + col]);
}

}  // namespace transpose
