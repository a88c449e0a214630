// The kernels that tests/data/h100_counters.csv was measured on, with Nsight Compute 2025.3 on an H100 80GB HBM3,
// built by nvcc 13.0 with -O3 -arch=sm_90. A change here needs new measurements.
#pragma once

#include <cuda_runtime.h>

// They stand as they were measured, with 32-bit indices that mix signs.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
// NOLINTBEGIN(bugprone-narrowing-conversions, bugprone-implicit-widening-of-multiplication-result)
namespace counted {

enum Pattern { sequential, permuted, offset, strided, broadcast };

template <Pattern P>
__global__ void add(const float* a, const float* b, float* sum) {
  unsigned first = blockIdx.x * blockDim.x, i = first + threadIdx.x;
  if constexpr (P == permuted) i = first + (threadIdx.x ^ 1u);
  if constexpr (P == offset) i += 1;
  if constexpr (P == strided) i = threadIdx.x * gridDim.x + blockIdx.x;
  sum[i] = a[P == broadcast ? 0 : i] + b[i];
}

__global__ void add_vector4(const float4* a, const float4* b, float4* sum, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += blockDim.x * gridDim.x) {
    float4 p = a[i];
    float4 q = b[i];
    sum[i] = make_float4(p.x + q.x, p.y + q.y, p.z + q.z, p.w + q.w);
  }
}

template <bool ReadAcross, bool WriteAcross>
__global__ void move_matrix(const float* in, float* out, int side) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= side || row >= side) return;
  int along = row * side + col, across = col * side + row;
  out[WriteAcross ? across : along] = in[ReadAcross ? across : along];
}

template <int Pad>
__global__ void transpose_tiled(const float* in, float* out, int side) {
  __shared__ float tile[32][32 + Pad];
  int left = blockIdx.x * 32, top = blockIdx.y * 32, lane = threadIdx.x;
  for (int r = threadIdx.y; r < 32; r += blockDim.y)
    if (left + lane < side && top + r < side) tile[r][lane] = in[(top + r) * side + left + lane];
  __syncthreads();
  for (int r = threadIdx.y; r < 32; r += blockDim.y)
    if (top + lane < side && left + r < side) out[(left + r) * side + top + lane] = tile[lane][r];
}

template <class T>
__global__ void bank_stride(T* out, int stride) {
  __shared__ T words[32 * 33];
  for (int i = threadIdx.x; i < 32 * 33; i += blockDim.x) words[i] = T(i);
  __syncthreads();
  out[threadIdx.x] = words[threadIdx.x * stride];
}

enum Tree { divergent, interleaved, halving };

template <Tree Shape>
__global__ void block_sum(const float* in, float* out) {
  extern __shared__ float part[];
  unsigned me = threadIdx.x;
  part[me] = in[blockIdx.x * blockDim.x + me];
  __syncthreads();
  for (unsigned width = 1; width < blockDim.x; width *= 2) {
    unsigned gap = Shape == halving ? blockDim.x / (2 * width) : width;
    unsigned at = Shape == interleaved ? 2 * gap * me : me;
    bool works = Shape == divergent ? me % (2 * gap) == 0 : Shape == interleaved ? at < blockDim.x : me < gap;
    if (works) part[at] += part[at + gap];
    __syncthreads();
  }
  if (me == 0) out[blockIdx.x] = part[0];
}

__global__ void shuffle_sum(const float* in, float* out, int count) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += blockDim.x * gridDim.x) sum += in[i];
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(0xffffffffu, sum, gap);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

// Lanes take the branch on different trips of the loop.
__global__ void ragged_loop(const float* in, float* out) {
  float sum = 0;
  for (int k = 0; k < 8; ++k)
    if ((threadIdx.x + k) % 3 == 0) sum += in[k * 1024 + threadIdx.x];
  out[threadIdx.x] = sum;
}

}  // namespace counted
// NOLINTEND(bugprone-narrowing-conversions, bugprone-implicit-widening-of-multiplication-result)
#pragma GCC diagnostic pop
