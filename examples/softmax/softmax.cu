// A softmax over each row of a bf16 matrix. A block takes one row, and reads it twice, the second time from cache.
#include <cuda_bf16.h>

#include <cfloat>
#include <cmath>

// The largest of some values, and the sum of exp(value - largest).
struct Partial {
  float largest, sum;
};

__device__ Partial merged(Partial a, Partial b) {
  const float largest = fmaxf(a.largest, b.largest);
  return {largest, a.sum * __expf(a.largest - largest) + b.sum * __expf(b.largest - largest)};
}

template <int warps>
__global__ void softmax(__nv_bfloat16* y, const __nv_bfloat16* x, int cols) {
  __shared__ Partial of_warps[warps];
  const size_t row = size_t{blockIdx.x} * cols;
  Partial own{-FLT_MAX, 0};
  for (unsigned i = threadIdx.x; i < cols; i += 32 * warps) own = merged(own, {__bfloat162float(x[row + i]), 1});
  for (int distance = 16; distance > 0; distance /= 2)
    own = merged(own, {__shfl_xor_sync(~0U, own.largest, distance), __shfl_xor_sync(~0U, own.sum, distance)});
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = own;
  __syncthreads();
  Partial all = of_warps[0];
  for (int warp = 1; warp < warps; ++warp) all = merged(all, of_warps[warp]);
  for (unsigned i = threadIdx.x; i < cols; i += 32 * warps)
    y[row + i] = __float2bfloat16(__expf(__bfloat162float(x[row + i]) - all.largest) / all.sum);
}

void softmax_forward(__nv_bfloat16* y, const __nv_bfloat16* x, int rows, int cols, cudaStream_t stream) {
  if (cols < 2048) {
    softmax<2><<<rows, 64, 0, stream>>>(y, x, cols);
  } else {
    softmax<8><<<rows, 256, 0, stream>>>(y, x, cols);
  }
}

void softmax_cpu(__nv_bfloat16* y, const __nv_bfloat16* x, int rows, int cols) {
  for (size_t row = 0; row < size_t(rows) * cols; row += cols) {
    float largest = -FLT_MAX;
    double sum = 0;
    for (int i = 0; i < cols; ++i) largest = std::fmax(largest, float(x[row + i]));
    for (int i = 0; i < cols; ++i) sum += std::exp(float(x[row + i]) - largest);
    for (int i = 0; i < cols; ++i) y[row + i] = float(std::exp(float(x[row + i]) - largest) / sum);
  }
}
