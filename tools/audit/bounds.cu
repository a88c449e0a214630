// Kernels near a buffer's ends. `Slip` 0 is right, and each other value reads out of bounds with no harm to the result.
template <int Slip>
__global__ void running_min(const float* x, float* y, int n) {
  const int i = int(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] = fminf(x[i], x[Slip == 1 ? i + 1 : min(i + 1, n - 1)]);
}

template <int Slip>
__global__ void backward_difference(const float* x, float* y, int n) {
  const int i = int(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] = x[i] - float(min(i, 1)) * x[Slip == 1 ? i - 1 : max(i - 1, 0)];
}

template <int Slip>
__global__ void double_by_fours(const float* x, float* y, int n) {
  const int first = 4 * int(blockIdx.x * blockDim.x + threadIdx.x);
  if (first >= n) return;
  if (Slip == 0 && first + 4 > n) {
    for (int i = first; i < n; ++i) y[i] = 2 * x[i];
    return;
  }
  const float4 four = *reinterpret_cast<const float4*>(x + first);
  const float values[]{four.x, four.y, four.z, four.w};
  for (int k = 0; k < 4; ++k) {
    if (first + k < n) y[first + k] = 2 * values[k];
  }
}

// Each trip fetches the next trip's value.
template <int Slip>
__global__ void prefetching(const volatile float* x, float* y, int n) {
  const int stride = int(gridDim.x * blockDim.x);
  int i = int(blockIdx.x * blockDim.x + threadIdx.x);
  for (float next = i < n ? x[i] : 0; i < n; i += stride) {
    const float value = next;
    if (Slip == 1 || i + stride < n) next = x[i + stride];
    y[i] = value * value;
  }
}

template <int Slip>
__global__ void through_a_tile(const float* x, float* y, int n) {
  __shared__ float tile[256];
  const int i = int(blockIdx.x * blockDim.x + threadIdx.x);
  tile[threadIdx.x] = Slip == 1 || i < n ? x[i] : 0;
  __syncthreads();
  if (i < n) y[i] = tile[threadIdx.x] + tile[0];
}

// Rows of 64, eight to a block. The slip checks the row only when it stores.
template <int Slip>
__global__ void row_sums(const float* x, float* y, int rows) {
  const int row = int(blockIdx.x * 8 + threadIdx.y);
  const float* values = x + 64 * size_t(Slip == 1 ? row : min(row, rows - 1));
  float sum = values[threadIdx.x] + values[threadIdx.x + 32];
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0U, sum, gap);
  if (threadIdx.x == 0 && row < rows) y[row] = sum;
}

// The slip tests the element before the index.
template <int Slip>
__global__ void run_lengths(const int* x, int* y, int n) {
  const int i = int(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= n) return;
  int end = i + 1;
  while ((Slip == 1 || end < n) && x[end] == x[i]) ++end;
  y[i] = min(end, n) - i;
}
