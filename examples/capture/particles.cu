// An application as it is before tuning: particles fall through a field that a table describes, for many steps.
// Nothing here is written for warpsweep. Build it with `nvcc -arch=native particles.cu -o particles`.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#ifndef SUBSTEPS
#define SUBSTEPS 8
#endif

struct Particles {
  float* height;
  float* speed;
  int count;
};

struct Field {
  const float* force;  // At `points` heights, from 0 to 1.
  int points;
};

__global__ void advance(Particles particles, Field field, float seconds) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= particles.count) return;
  float height = particles.height[i], speed = particles.speed[i];
  for (int step = 0; step < SUBSTEPS; ++step) {
    const float place = __saturatef(height) * static_cast<float>(field.points - 2);
    const int below = static_cast<int>(place);
    const float low = field.force[below], high = field.force[below + 1];
    speed += (low + (place - static_cast<float>(below)) * (high - low)) * (seconds / SUBSTEPS);
    height += speed * (seconds / SUBSTEPS);
  }
  particles.height[i] = height;
  particles.speed[i] = speed;
}

__global__ void count_high(Particles particles, int* high) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int in_block = __syncthreads_count(static_cast<int>(i < particles.count && particles.height[i] > 0.5F));
  if (threadIdx.x == 0) atomicAdd(high, in_block);
}

template <class Make>
float* array_on_gpu(int count, const Make& make) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = make(static_cast<float>(i) / static_cast<float>(count));
  float* array = nullptr;
  cudaMalloc(&array, values.size() * sizeof(float));
  cudaMemcpy(array, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
  return array;
}

int main(int argc, char** argv) {
  const int count = argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 4000000;
  const int points = 1000, threads = 32, blocks = (count + threads - 1) / threads;
  const Particles particles{array_on_gpu(count, [](float share) { return share; }),
                            array_on_gpu(count, [](float share) { return 0.1F * std::sin(40 * share); }), count};
  const Field field{array_on_gpu(points, [](float height) { return std::cos(3 * height); }), points};
  for (int step = 0; step < 20; ++step) advance<<<blocks, threads>>>(particles, field, 0.05F);

  int *counter = nullptr, high = 0;
  cudaMalloc(&counter, sizeof high);
  cudaMemset(counter, 0, sizeof high);
  count_high<<<blocks, threads>>>(particles, counter);
  if (const cudaError_t error = cudaMemcpy(&high, counter, sizeof high, cudaMemcpyDeviceToHost); error != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }
  std::printf("%d of %d particles are in the upper half\n", high, count);
}
