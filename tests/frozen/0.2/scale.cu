#ifndef SHORT
#define SHORT 0
#endif

__constant__ float weights[6];

__global__ void scale_plain(const float* x, float* y, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * weights[i % 6];
}

// With SHORT it leaves out the last element.
template <int Items>
__global__ void scale(const float* x, float* y, unsigned n) {
  for (int k = 0; k < Items; ++k) {
    const unsigned i = (blockIdx.x * Items + k) * blockDim.x + threadIdx.x;
    if (i < n - SHORT) y[i] = x[i] * weights[i % 6];
  }
}
