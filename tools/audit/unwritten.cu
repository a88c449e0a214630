// Kernels that read shared memory. `Slip` 0 is right, and each other value reads what no thread wrote, or overruns.
template <int Slip>
__global__ void sum_of_warps(const float* x, float* y) {
  __shared__ float parts[32];
  const auto warp_sum = [](float value) {
    for (int gap = 16; gap > 0; gap /= 2) value += __shfl_down_sync(~0U, value, gap);
    return value;
  };
  const float part = warp_sum(x[blockIdx.x * blockDim.x + threadIdx.x]);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = part;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  const float sum = warp_sum(Slip == 1 || threadIdx.x < blockDim.x / 32 ? parts[threadIdx.x] : 0);
  if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

// Taking a maximum twice changes nothing, so the slip is right while the same block comes to the same memory.
template <int Slip>
__global__ void any_positive(const int* x, int* y) {
  __shared__ int found;
  if (Slip == 0 && threadIdx.x == 0) found = 0;
  __syncthreads();
  atomicMax(&found, x[blockIdx.x * blockDim.x + threadIdx.x] > 0 ? 1 : 0);
  __syncthreads();
  if (threadIdx.x == 0) y[blockIdx.x] = found;
}

// Rows of 100 values, in a tile of 128.
template <int Slip>
__global__ void short_row_max(const float* x, float* y) {
  __shared__ float tile[128];
  const unsigned t = threadIdx.x;
  if (t < 100) tile[t] = fabsf(x[blockIdx.x * 100 + t]);
  if (Slip == 0 && t >= 100) tile[t] = 0;
  __syncthreads();
  if (t > 0) return;
  float most = 0;
  for (const float value : tile) most = fmaxf(most, value);
  y[blockIdx.x] = most;
}

// The slip gives the edges a weight of 0, and leaves the halo as it is.
template <int Slip>
__global__ void smooth_tiles(const float* x, float* y) {
  extern __shared__ float padded[];
  const unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  padded[t + 1] = x[i];
  if (Slip == 0 && t == 0) padded[0] = padded[blockDim.x + 1] = 0;
  __syncthreads();
  y[i] = padded[t] * float(min(t, 1U)) + padded[t + 1] + padded[t + 2] * float(min(blockDim.x - 1 - t, 1U));
}

// A product whose depth of 20 is no multiple of its tile. The slip pads only one of the two factors.
template <int Slip>
__global__ void padded_dot(const float* x, float* y) {
  __shared__ float left[32], right[32];
  const unsigned t = threadIdx.x;
  left[t] = t < 20 ? x[blockIdx.x * 40 + t] : 0;
  if (t < 20) right[t] = x[blockIdx.x * 40 + 20 + t];
  if (Slip == 0 && t >= 20) right[t] = 0;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 32; ++k) sum += left[k] * right[k];
  if (t == 0) y[blockIdx.x] = sum;
}

// Its launch must give it a float more than the block has threads.
__global__ void differences(const float* x, float* y) {
  extern __shared__ float padded[];
  const unsigned start = blockIdx.x * blockDim.x;
  for (unsigned k = threadIdx.x; k <= blockDim.x; k += blockDim.x) padded[k] = x[start + k];
  __syncthreads();
  y[start + threadIdx.x] = padded[threadIdx.x + 1] - padded[threadIdx.x];
}
