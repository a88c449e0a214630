// Right kernels that a careless audit would convict.
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <mma.h>

#include <cub/block/block_reduce.cuh>

__device__ inline size_t own_place() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

// On a constant row, every index is right.
template <bool TakesLast>
__global__ void argmax(const float* x, int* y) {
  const float* row = x + 64 * own_place();
  int best = 0;
  for (int k = 1; k < 64; ++k) best = row[k] > row[best] || (TakesLast && row[k] == row[best]) ? k : best;
  y[own_place()] = best;
}

// Attention over 64 keys of 16 numbers. On wide inputs, the rounding of a score decides which key wins.
template <bool RoundsScores>
__global__ void attend(const __nv_bfloat16* queries, const __nv_bfloat16* keys, const __nv_bfloat16* values,
                       __nv_bfloat16* y) {
  float most = -INFINITY, weights = 0, sum = 0;
  for (size_t key = 0; key < 64; ++key) {
    float score = 0;
    for (size_t k = 0; k < 16; ++k) score += float(queries[16 * own_place() + k]) * float(keys[16 * key + k]) / 4;
    if (RoundsScores) score = float(__nv_bfloat16(score));
    const float next = fmaxf(most, score), kept = expf(most - next), weight = expf(score - next);
    weights = weights * kept + weight;
    sum = sum * kept + weight * float(values[key]);
    most = next;
  }
  y[own_place()] = __nv_bfloat16(sum / weights);
}

// Over 2^26 values near -250, this sum stops growing halfway.
__global__ void serial_sum(const float4* x, float* y, int terms) {
  float sum = 0;
  for (int i = 0; i < terms / 4; ++i) sum = sum + x[i].x + x[i].y + x[i].z + x[i].w;
  *y = sum;
}

__global__ void sum_of_blocks(const float* x, float* y, int terms) {
  using Reduce = cub::BlockReduce<float, 1024>;
  __shared__ Reduce::TempStorage storage;
  float sum = 0;
  for (size_t i = own_place(); i < size_t(terms); i += size_t{gridDim.x} * blockDim.x) sum += x[i];
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0) atomicAdd(y, sum);
}

// On wide inputs, the right answer overflows too.
__global__ void exponential(const float* x, float* y) { y[own_place()] = __expf(x[own_place()]); }
// Its input has a stated range.
__global__ void logarithm(const float* x, float* y) { y[own_place()] = logf(x[own_place()]); }

// Its size must be a multiple of 1024, which the emulator's is not.
__global__ void wide_tile(const float* x, float* y) {
  __shared__ float tile[1024];
  tile[threadIdx.x] = x[own_place()];
  __syncthreads();
  y[own_place()] = tile[1023 - threadIdx.x];
}

// Each block waits for all the others, and the grid fills the GPU: more registers would leave blocks out.
__global__ void waits_for_all(const float* x, unsigned* arrivals, float* y) {
  __syncthreads();
  if (threadIdx.x == 0) {
    atomicAdd(arrivals, 1);
    while (atomicAdd(arrivals, 0) < gridDim.x) {
    }
  }
  __syncthreads();
  if (own_place() < 256) y[own_place()] = -x[own_place()];
}

__global__ void through_the_grid(const float* x, float* between, float* y) {
  between[own_place()] = x[own_place()];
  cooperative_groups::this_grid().sync();
  y[own_place()] = between[511 - own_place()];
}

// A disturbed build must see the same variables.
__constant__ float factors[4];
__device__ unsigned blocks_done;
__global__ void with_variables(const float* x, float* y) {
  y[own_place()] = factors[threadIdx.x % 4] * x[own_place()];
  if (threadIdx.x == 0) atomicInc(&blocks_done, gridDim.x - 1);
}

// Three things that CUDA does not bless: one value from many lanes, a shuffle as a barrier, and two barriers as one.
__global__ void unblessed(const float* x, float* y) {
  __shared__ float first, swapped[64];
  first = x[0];
  swapped[threadIdx.x ^ 1] = x[own_place() ^ 1];
  const unsigned zero = __shfl_xor_sync(~0U, threadIdx.x / 64, 1);
  const float own = swapped[threadIdx.x + zero];
  if (threadIdx.x < 32) {
    __syncthreads();
    y[own_place()] = own + first;
  } else {
    y[own_place()] = own + x[0];
    __syncthreads();
  }
}

// Tensor cores need aligned pointers, and add in an order of their own.
__global__ void tensor_square(const __half* x, float* y) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, __half, row_major> left;
  fragment<matrix_b, 16, 16, 16, __half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  load_matrix_sync(left, x + size_t{256} * blockIdx.x, 16);
  load_matrix_sync(right, x + size_t{256} * blockIdx.x, 16);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(y + size_t{256} * blockIdx.x, sum, 16, mem_row_major);
}

// On a constant row, the results are nothing but rounding. The quick form also loses digits far from 0.
template <bool InOnePass>
__global__ void layer_norm(const float* x, float* y) {
  const float* row = x + 48 * own_place();
  float mean = 0, variance = 0;
  for (int k = 0; k < 48; ++k) mean += row[k] / 48;
  for (int k = 0; k < 48; ++k) variance += (InOnePass ? row[k] * row[k] : (row[k] - mean) * (row[k] - mean)) / 48;
  if (InOnePass) variance -= mean * mean;
  for (int k = 0; k < 48; ++k) y[48 * own_place() + k] = (row[k] - mean) * rsqrtf(variance + 1e-5F);
}
