// A copy that takes as long as one likes, for tools/bench-slowdown. Each step is a multiply-add that waits for the
// last.
#ifndef STEPS
#define STEPS 2000
#endif

__global__ void copy_in_steps(const float* x, float* y, float one, float zero) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = x[i];
#pragma unroll 25
  for (int step = 0; step < STEPS; ++step) value = value * one + zero;
  y[i] = value;
}
