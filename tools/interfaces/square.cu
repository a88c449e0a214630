// y = x^2 + 1, as a whole program: a kernel, its launcher, a reference and a `main`, which takes n.
#include <cstdlib>

__global__ void square(const float* x, float* y, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * x[i] + 1;
}

void launch_square(const float* x, float* y, unsigned n, unsigned threads, cudaStream_t stream) {
  square<<<(n + threads - 1) / threads, threads, 0, stream>>>(x, y, n);
}

void square_on_cpu(const float* x, float* y, unsigned n) {
  for (unsigned i = 0; i < n; ++i) y[i] = x[i] * x[i] + 1;
}

__global__ void fill(float* x, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = float(i % 1001) / 1001;
}

int main(int /*count*/, char** words) {
  const auto n = unsigned(std::strtoul(words[1], nullptr, 10));
  float *x = nullptr, *y = nullptr;
  cudaMalloc(&x, n * sizeof(float));
  cudaMalloc(&y, n * sizeof(float));
  fill<<<(n + 255) / 256, 256>>>(x, n);
  launch_square(x, y, n, 256, nullptr);
  return cudaDeviceSynchronize();
}
