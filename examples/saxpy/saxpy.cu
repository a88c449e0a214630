// y = a * x + y. Each thread does PER_THREAD elements, a block's width apart, so that a warp's accesses stay together.
#ifndef PER_THREAD
#define PER_THREAD 1
#endif

__global__ void saxpy(int n, float a, const float* x, float* y) {
  const unsigned first = blockIdx.x * blockDim.x * PER_THREAD + threadIdx.x;
  for (unsigned k = 0; k < PER_THREAD; ++k) {
    const unsigned i = first + k * blockDim.x;
    if (i < n) y[i] = a * x[i] + y[i];
  }
}
