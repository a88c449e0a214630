// Multiplies two matrices of ones with the configuration that `warpsweep best` wrote to best.h.
#include <cstdio>
#include <vector>

// clang-format off
#include "best.h"
#include "product.cu"
// clang-format on

int main() {
  constexpr int n = 2048;
  constexpr auto best = *warpsweep_best::product::find(n);
  std::vector<float> host(size_t{n} * n, 1);
  const size_t bytes = host.size() * sizeof(float);
  float *ones = nullptr, *result = nullptr;
  cudaMalloc(&ones, bytes);
  cudaMalloc(&result, bytes);
  cudaMemcpy(ones, host.data(), bytes, cudaMemcpyHostToDevice);
  PRODUCT_KERNEL<<<best.grid, best.block, best.shared_bytes>>>(ones, ones, result, n);
  cudaMemcpy(host.data(), result, bytes, cudaMemcpyDeviceToHost);
  std::printf("%s gives %g\n", best.kernel, host.back());
  return host.back() == n ? 0 : 1;
}
