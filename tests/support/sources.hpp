// CUDA files as people write them, with no thought of the runner.
#pragma once

#include <string>

namespace warpsweep::test {

// A whole program: templates, a namespace, the host's headers and a `main`. Its macro T would break those headers.
inline const std::string matmul_source = R"(
#include <cuda_runtime.h>
#include <algorithm>
#include <iostream>
#include <vector>
#include "helpers/check.h"
using namespace std;

#define T 1  // Outputs for each thread.

namespace kernels {
template <typename Real>
__global__ void naive(int n, Real alpha, const Real *A, const Real *B, Real *C) {
  int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || col >= n) return;
  Real sum = 0;
  for (int k = 0; k < n; k++) sum += A[row * n + k] * B[k * n + col];
  C[row * n + col] = alpha * sum;
}

// n must be a multiple of TILE.
template <const int TILE, typename Real>
__global__ void __launch_bounds__(TILE * TILE / T) tiled(int n, Real alpha, const Real *__restrict__ A, const Real *B, Real *C) {
  static_assert(TILE % T == 0, "a thread's rows must lie within the tile");
  __shared__ Real a[TILE][TILE], b[TILE][TILE];
  int row = blockIdx.y * TILE + threadIdx.y * T, col = blockIdx.x * TILE + threadIdx.x;
  Real sum[T] = {};
  for (int k0 = 0; k0 < n; k0 += TILE) {
    for (int t = 0; t < T; t++) {
      a[threadIdx.y * T + t][threadIdx.x] = A[(row + t) * n + k0 + threadIdx.x];
      b[threadIdx.y * T + t][threadIdx.x] = B[(k0 + threadIdx.y * T + t) * n + col];
    }
    __syncthreads();
    for (int k = 0; k < TILE; k++)
      for (int t = 0; t < T; t++) sum[t] += a[threadIdx.y * T + t][k] * b[k][threadIdx.x];
    __syncthreads();
  }
  for (int t = 0; t < T; t++) C[(row + t) * n + col] = alpha * sum[t];
}
}  // namespace kernels

int main(int argc, char **argv) {
  vector<float> host(64 * 64, 1.0f);
  float *A;
  CHECK(cudaMalloc(&A, 3 * host.size() * sizeof(float)));
  kernels::tiled<16><<<dim3(4, 4), dim3(16, 16 / T)>>>(64, 1.0f, A, A + 4096, A + 8192);
  cout << *max_element(host.begin(), host.end()) << endl;
}
)";
inline const std::string matmul_header = "#pragma once\n#define CHECK(call) if ((call) != cudaSuccess) return 1\n";

inline const std::string matmul_spec = R"yaml(
benchmark:
  source: matmul.cu
  params: {n: 256, dtype: f32}
  knobs: {TILE: 16}
  buffers:
    A: {input: dtype, size: n * n}
    B: {input: dtype, size: A.size}
    C: {output: dtype, size: n * n}
  variants:
    naive: {call: "kernels::naive(n, 0.5f, A, B, C)", threads: n x n, block: 16x16}
    tiled: {call: "kernels::tiled<TILE, dtype>(n, 0.5, A, B, C)", grid: tiles x tiles, block: TILE x TILE / T}
  reference: naive
  work: {flops: 2 * n^3}
let: {tiles: ceil(n / TILE)}
)yaml";

// Small kernels, each with a habit of its own.
inline const std::string vector_source = R"(
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#ifndef STEP
#define STEP 1
#endif
enum class Sign : short { plus = 1, minus = -1 };
struct Pair { int a, b; };
static __constant__ float factors[4];
__device__ unsigned launches;

extern "C" __global__ void twice(const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}
// It has no guard for its last few elements.
__global__ void twice_in_steps(const float* x, float* y, int n) {
  const int i = (blockIdx.x * blockDim.x + threadIdx.x) * STEP;
  if (i < n) for (int k = 0; k < STEP; ++k) y[i + k] = 2 * x[i + k];
}
__global__ void twice_by_fours(const float4* x, float4* y, size_t fours) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < fours; i += gridDim.x * blockDim.x)
    y[i] = make_float4(2 * x[i].x, 2 * x[i].y, 2 * x[i].z, 2 * x[i].w);
}
__global__ void twice_through_shared(const float* x, float* y, int n) {
  extern __shared__ float staged[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) staged[threadIdx.x] = x[i];
  cooperative_groups::this_grid().sync();
  if (i < n) y[i] = 2 * staged[threadIdx.x];
}
__global__ void twice_at_first(const float* x, float* y, int n) {
  for (int i = threadIdx.x; i < n && launches == 0; i += blockDim.x) y[i] = 2 * x[i];
  __syncthreads();
  launches = 1;
}
__global__ void far_away(const float* x, float* y, int n) { y[size_t(n) << 30] = x[0]; }
__global__ void scaled(const float* x, float* y, int n, Sign sign, bool first, const float* bias) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = int(sign) * factors[first ? 0 : 1] * x[i] + (bias ? bias[i] : 0);
}
__global__ void by_rows(const float x[][8], float (*y)[8], float times = 2.f, const float* bias = nullptr) {
  y[blockIdx.x][threadIdx.x] = times * x[blockIdx.x][threadIdx.x] + (bias ? *bias : 0);
}
__global__ void paired(float* y, Pair pair) { *y = pair.a; }
__global__ void overloaded(const float* x, float* y, int n) { for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = 2 * x[i]; }
__global__ void overloaded(const double* x, double* y, int n) { for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = 2 * x[i]; }
__global__ void count_values(const unsigned char* values, unsigned* counts, unsigned* item, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && atomicAdd(item, 1) < n) atomicAdd(&counts[values[i]], 1);
}
// One block for each row.
template <int THREADS>
__global__ void rms_norm(const __nv_bfloat16* x, const __nv_bfloat16* weight, __nv_bfloat16* y, int cols, float eps) {
  __shared__ float sums[THREADS];
  x += blockIdx.x * cols, y += blockIdx.x * cols;
  float sum = 0;
  for (int c = threadIdx.x; c < cols; c += THREADS) sum += float(x[c]) * float(x[c]);
  sums[threadIdx.x] = sum;
  for (int half = THREADS / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  __syncthreads();
  const float scale = rsqrtf(sums[0] / cols + eps);
  for (int c = threadIdx.x; c < cols; c += THREADS) y[c] = __float2bfloat16(float(x[c]) * scale * float(weight[c]));
}
)";

// The start of a spec for those that double x. Variants follow, indented by four.
inline const std::string twice_spec = R"yaml(
benchmark:
  source: vector.cu
  params: {n: 1002}
  buffers:
    x: {input: f32, size: n}
    y: {output: f32, size: n, expect: "2 * x[i]"}
  variants:
)yaml";

// For the runner to build. Its reference is built with the first TIMES, so no other is right.
inline const std::string plugin_source = R"(
#include <warpsweep/plugin.cuh>
#include "times.h"

__global__ void multiply(const float* x, float* y, size_t n) {
  static_assert(TIMES < 100, "too many");
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) y[i] = TIMES * x[i] + OFFSET;
}
struct Multiply {
  ws::File numbers{"f32.npy"};
  ws::Buffer<float> x, y;
  static void describe(ws::Schema<Multiply>& s) {
    s.name("multiply", "");
    s.param("numbers", &Multiply::numbers, "");
    s.variant("plain", &Multiply::run).reference();
    s.variant("tuned", &Multiply::run);
  }
  void setup(ws::Setup& s) {
    x = s.input("x", s.load<float>(numbers).values);
    y = s.output<float>("y", x.size());
    s.work({.items = x.size()});
  }
  void run(ws::Launch& launch) const { launch(multiply, x.data(), y.data(), x.size()); }
};
WARPSWEEP_PLUGIN(Multiply)
)";

}  // namespace warpsweep::test
