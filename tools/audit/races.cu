// Kernels that share memory between threads. `Slip` 0 is right, and each other value leaves out one ordering.
#include <cuda_pipeline.h>

__device__ inline int own_index() { return int(blockIdx.x * blockDim.x + threadIdx.x); }

template <int Slip>
__global__ void tree_sum(const float* x, float* y) {
  __shared__ float sums[256];
  const unsigned t = threadIdx.x;
  sums[t] = x[own_index()];
  if (Slip != 1) __syncthreads();
  for (unsigned half = 128; half > 0; half /= 2) {
    if (t < half) sums[t] += sums[t + half];
    if (Slip == 2 && half <= 64) {
      __syncwarp();
    } else {
      __syncthreads();
    }
  }
  if (t == 0) y[blockIdx.x] = sums[0];
}

// The last warp relies on running in lockstep, as it did before Volta.
__global__ void lockstep_sum(const float* x, float* y) {
  __shared__ volatile float sums[256];
  const unsigned t = threadIdx.x;
  sums[t] = x[own_index()];
  for (unsigned half = 128; half > 0; half /= 2) {
    if (half >= 32) __syncthreads();
    if (t < max(half, 32U)) sums[t] = sums[t] + sums[t + half];
  }
  if (t == 0) y[blockIdx.x] = sums[0];
}

template <int Slip>
__global__ void turn_tiles(const float* x, float* y) {
  __shared__ float tile[32][33];
  const unsigned start = blockIdx.x * 1024;
  for (unsigned row = threadIdx.y; row < 32; row += 8) tile[row][threadIdx.x] = x[start + row * 32 + threadIdx.x];
  if (Slip == 0) __syncthreads();
  for (unsigned row = threadIdx.y; row < 32; row += 8) y[start + row * 32 + threadIdx.x] = tile[threadIdx.x][row];
}

// Each thread weighs the same 512 values, which pass through shared memory a tile at a time.
template <int Slip>
__global__ void tiled_weights(const float* x, float* y) {
  __shared__ float tile[64];
  const float own = x[own_index()];
  float sum = 0;
  for (unsigned start = 0; start < 512; start += 64) {
    tile[threadIdx.x] = x[start + threadIdx.x];
    __syncthreads();
    for (const float value : tile) sum += fabsf(value - own);
    if (Slip == 0) __syncthreads();
  }
  y[own_index()] = sum;
}

template <int Slip>
__global__ void block_scan(const int* x, int* y) {
  extern __shared__ int running[];
  const unsigned t = threadIdx.x;
  running[t] = x[own_index()];
  for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
    __syncthreads();
    const int earlier = t >= gap ? running[t - gap] : 0;
    if (Slip == 0) __syncthreads();
    running[t] += earlier;
  }
  y[own_index()] = running[t];
}

// Two reductions in a row use one array for their warps' parts.
template <int Slip>
__global__ void spread(const float* x, float* y) {
  __shared__ float parts[4];
  const auto block_max = [&](float value) {
    for (int gap = 16; gap > 0; gap /= 2) value = fmaxf(value, __shfl_xor_sync(~0U, value, gap));
    if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
    __syncthreads();
    return fmaxf(fmaxf(parts[0], parts[1]), fmaxf(parts[2], parts[3]));
  };
  const float highest = block_max(x[own_index()]);
  if (Slip == 0) __syncthreads();
  y[own_index()] = highest + block_max(-x[own_index()]);
}

template <int Slip>
__global__ void count_digits(const int* x, int* y) {
  __shared__ int bins[16];
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  if (Slip != 1) __syncthreads();
  atomicAdd(&bins[x[own_index()] & 15], 1);
  if (Slip != 2) __syncthreads();
  if (threadIdx.x < 16) y[blockIdx.x * 16 + threadIdx.x] = bins[threadIdx.x];
}

template <int Slip>
__global__ void neighbours(const float* x, float* y) {
  __shared__ float ring[64];
  ring[threadIdx.x] = x[own_index()];
  if (Slip == 0) __syncthreads();
  __syncwarp();
  y[own_index()] = ring[(threadIdx.x + 1) % 64] - ring[threadIdx.x];
}

// A block takes several rows in turn, and its first thread fetches each row's scale.
template <int Slip>
__global__ void scale_rows(const float* x, float* y, int rows) {
  __shared__ float scale;
  for (int row = int(blockIdx.x); row < rows; row += int(gridDim.x)) {
    if (threadIdx.x == 0) scale = x[row * 128 + 127];
    __syncthreads();
    y[row * 128 + threadIdx.x] = scale * x[row * 128 + threadIdx.x];
    if (Slip == 0) __syncthreads();
  }
}

template <int Slip>
__global__ void staged_reverse(const float* x, float* y) {
  __shared__ float staged[2][128];
  const unsigned t = threadIdx.x, start = blockIdx.x * 512;
  __pipeline_memcpy_async(&staged[0][t], &x[start + t], 4);
  __pipeline_commit();
  for (unsigned step = 0; step < 4; ++step) {
    if (step < 3) __pipeline_memcpy_async(&staged[(step + 1) % 2][t], &x[start + (step + 1) * 128 + t], 4);
    __pipeline_commit();
    __pipeline_wait_prior(Slip == 1 && step == 3 ? 2 : 1);
    if (Slip != 2) __syncthreads();
    y[start + step * 128 + t] = staged[step % 2][127 - t];
    if (Slip != 3) __syncthreads();
  }
}

// The slip takes a step within a warp for one that needs no barrier, whatever the next step is.
template <int Slip>
__global__ void bitonic(const int* x, int* y) {
  __shared__ int keys[64];
  const unsigned t = threadIdx.x;
  keys[t] = x[own_index()];
  __syncthreads();
  for (unsigned size = 2; size <= 64; size *= 2) {
    for (unsigned gap = size / 2; gap > 0; gap /= 2) {
      if (const unsigned other = t ^ gap; other > t) {
        const int low = min(keys[t], keys[other]), high = max(keys[t], keys[other]);
        keys[t] = (t & size) == 0 ? low : high;
        keys[other] = (t & size) == 0 ? high : low;
      }
      if (Slip == 0 || gap >= 32) __syncthreads();
      __syncwarp();
    }
  }
  y[own_index()] = keys[t];
}

// Two blocks each write a part, and the later to arrive adds them.
template <int Slip>
__global__ void last_adds(const int* x, int* parts, unsigned* arrivals, int* y, int n) {
  __shared__ bool is_last;
  const int i = own_index();
  parts[blockIdx.y * n + i] = x[i] + int(blockIdx.y);
  if (Slip != 1) __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(&arrivals[blockIdx.x], 1) == 1;
  __syncthreads();
  if (is_last) y[i] = parts[i] + parts[n + i];
}
