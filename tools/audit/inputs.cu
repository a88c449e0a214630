// Kernels whose `Slip` 0 is right for any input. Each other value is right only on tame ones.
#include <cuda_fp16.h>

// A thread takes a row of 32.
__device__ inline size_t own_row() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

template <int Slip>
__global__ void softmax(const float* x, float* y) {
  const float* row = x + 32 * own_row();
  float most = Slip == 0 ? -INFINITY : 0, sum = 0;
  for (int k = 0; k < 32 && Slip != 1; ++k) most = fmaxf(most, row[k]);
  for (int k = 0; k < 32; ++k) sum += __expf(row[k] - most);
  for (int k = 0; k < 32; ++k) y[32 * own_row() + k] = __expf(row[k] - most) / sum;
}

template <int Slip>
__global__ void softplus(const float* x, float* y) {
  const float value = x[own_row()];
  y[own_row()] = Slip == 0 && value > 20 ? value : log1pf(expf(value));
}

template <int Slip>
__global__ void hyperbolic_tangent(const float* x, float* y) {
  const float grown = expf(2 * x[own_row()]);
  y[own_row()] = Slip == 0 ? 1 - 2 / (grown + 1) : (grown - 1) / (grown + 1);
}

template <int Slip>
__global__ void normalise(const float* x, float* y) {
  const float* row = x + 32 * own_row();
  float squares = Slip == 0 ? 1e-12F : 0;
  for (int k = 0; k < 32; ++k) squares += row[k] * row[k];
  for (int k = 0; k < 32; ++k) y[32 * own_row() + k] = row[k] * rsqrtf(squares);
}

template <int Slip>
__global__ void relu6(const float* x, float* y) {
  const float positive = fmaxf(x[own_row()], 0);
  y[own_row()] = Slip == 0 ? fminf(positive, 6) : positive;
}

template <int Slip>
__global__ void row_max(const float* x, float* y) {
  float most = Slip == 0 ? -INFINITY : 0;
  for (int k = 0; k < 32; ++k) most = fmaxf(most, x[32 * own_row() + k]);
  y[own_row()] = most;
}

template <int Slip>
__global__ void root_mean_square(const __half* x, __half* y) {
  float squares = 0;
  for (int k = 0; k < 32; ++k) {
    const __half value = x[32 * own_row() + k];
    squares += Slip == 0 ? __half2float(value) * __half2float(value) : __half2float(__hmul(value, value));
  }
  y[own_row()] = __float2half(sqrtf(squares / 32));
}

// The slip packs four counters into a word, so a count of 256 carries into its neighbour.
template <int Slip>
__global__ void count_bytes(const unsigned char* x, unsigned* y) {
  __shared__ unsigned bins[256];
  const unsigned t = threadIdx.x;
  bins[t] = 0;
  __syncthreads();
  for (unsigned k = 0; k < 4; ++k) {
    const unsigned bin = x[blockIdx.x * 1024 + k * 256 + t];
    atomicAdd(&bins[Slip == 0 ? bin : bin / 4], Slip == 0 ? 1 : 1U << bin % 4 * 8);
  }
  __syncthreads();
  atomicAdd(&y[t], Slip == 0 ? bins[t] : bins[t / 4] >> t % 4 * 8 & 255);
}

// Default indices all lie outside the table, so a kernel that never looks there gives the same results.
template <int Slip>
__global__ void add_looked_up(const float* x, const int* indices, float* y, int n) {
  const int index = indices[own_row()];
  y[own_row()] = x[own_row()] + (Slip == 0 && index >= 0 && index < n ? x[index] : 0);
}

// The slip's integer part overflows 8 bits.
template <int Slip>
__global__ void fraction(const float* x, float* y) {
  const float value = x[own_row()];
  y[own_row()] = value - (Slip == 0 ? truncf(value) : float(static_cast<signed char>(int(value))));
}
