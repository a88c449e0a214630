// memory.reuse's tuned kernel without its plugin, so that a configuration compiles quickly.
#include "../../plugins/memory/reuse_tuned.cuh"

using namespace memory;

__global__ void multiply_plain(const float* a, const float* b, float* c, unsigned n) {
  const size_t row = size_t{blockIdx.y} * blockDim.y + threadIdx.y, col = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (row >= n || col >= n) return;
  float sum = 0;
  for (size_t k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}
