#include <cstdio>

// Reverses each stretch of 64 elements. Without `Waits`, the barrier is missing, and only a delay stands in for it.
template <bool Waits>
__global__ void mirror(const float* x, float* y) {
  __shared__ volatile float tile[64];
  const unsigned first = blockIdx.x * 64;
  const float value = x[first + threadIdx.x];
  tile[threadIdx.x] = value;
  Waits ? __syncthreads() : __nanosleep(20000);
  y[first + threadIdx.x] = tile[63 - threadIdx.x];
}

void launch_mirror(const float* x, float* y, int n, cudaStream_t stream) {
  mirror<true><<<n / 64, 64, 0, stream>>>(x, y);
}

void mirror_on_cpu(const float* x, float* y, int n) {
  for (int i = 0; i < n; ++i) y[i] = x[i ^ 63];
}

int main() {
  constexpr int n = 256;
  float values[n], *x, *y;
  for (int i = 0; i < n; ++i) values[i] = static_cast<float>(i) + 0.5f;
  cudaMalloc(&x, sizeof values);
  cudaMalloc(&y, sizeof values);
  cudaMemcpy(x, values, sizeof values, cudaMemcpyHostToDevice);
  launch_mirror(x, y, n, nullptr);
  cudaMemcpy(values, y, sizeof values, cudaMemcpyDeviceToHost);
  std::printf("%g\n", values[0]);
}
