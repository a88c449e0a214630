// The product of two square matrices of small whole numbers, which every type holds exactly, and two textbook kernels.
#pragma once

#include <warpsweep/plugin.cuh>

namespace products {

constexpr unsigned tile = 32;

static __global__ void tiled(const float* a, const float* b, float* c, unsigned n) {
  __shared__ float left[tile][tile];
  __shared__ float right[tile][tile];
  const unsigned row = blockIdx.y * tile + threadIdx.y;
  const unsigned column = blockIdx.x * tile + threadIdx.x;
  float sum = 0;
  for (unsigned first = 0; first < n; first += tile) {
    left[threadIdx.y][threadIdx.x] = a[row * n + first + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(first + threadIdx.y) * n + column];
    __syncthreads();
    for (unsigned k = 0; k < tile; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// A block makes 64 by 64 of the result, and each of its 64 threads 8 by 8 of that.
constexpr unsigned block_side = 64;
constexpr unsigned thread_side = 8;
constexpr unsigned depth = 8;

static __global__ void register_tiled(const float* a, const float* b, float* c, unsigned n) {
  __shared__ float left[depth][block_side];
  __shared__ float right[depth][block_side];
  const unsigned row = threadIdx.x / thread_side * thread_side;
  const unsigned column = threadIdx.x % thread_side * thread_side;
  float sums[thread_side][thread_side] = {};
  for (unsigned first = 0; first < n; first += depth) {
    for (unsigned k = 0; k < depth; ++k) {
      left[k][threadIdx.x] = a[(blockIdx.y * block_side + threadIdx.x) * n + first + k];
      right[k][threadIdx.x] = b[(first + k) * n + blockIdx.x * block_side + threadIdx.x];
    }
    __syncthreads();
    for (unsigned k = 0; k < depth; ++k) {
      float lefts[thread_side];
      float rights[thread_side];
      for (unsigned i = 0; i < thread_side; ++i) lefts[i] = left[k][row + i];
      for (unsigned j = 0; j < thread_side; ++j) rights[j] = right[k][column + j];
      for (unsigned i = 0; i < thread_side; ++i) {
        for (unsigned j = 0; j < thread_side; ++j) sums[i][j] += lefts[i] * rights[j];
      }
    }
    __syncthreads();
  }
  for (unsigned i = 0; i < thread_side; ++i) {
    for (unsigned j = 0; j < thread_side; ++j)
      c[(blockIdx.y * block_side + row + i) * n + blockIdx.x * block_side + column + j] = sums[i][j];
  }
}

struct Problem {
  unsigned n = 64;
  ws::Buffer<float> a, b, c;

  void setup(ws::Setup& s) {
    const size_t count = size_t{n} * n;
    const std::vector<int> drawn = s.random<int>(2 * count, -3, 3).to_vector();
    const std::vector<float> left(drawn.begin(), drawn.begin() + long(count));
    const std::vector<float> right(drawn.begin() + long(count), drawn.end());
    a = s.input("a", left);
    b = s.input("b", right);
    c = s.output<float>("c", count);
    s.expect(c, [&, rows = left.data(), columns = right.data(), side = n](size_t i) {
      float sum = 0;
      for (size_t k = 0; k < side; ++k) sum += rows[i / side * side + k] * columns[k * side + i % side];
      return sum;
    });
  }
  void run_tiled(ws::Launch& launch) const {
    launch.with({n / tile, n / tile}, {tile, tile})(tiled, a.data(), b.data(), c.data(), n);
  }
  void run_register_tiled(ws::Launch& launch) const {
    launch.with({n / block_side, n / block_side}, block_side)(register_tiled, a.data(), b.data(), c.data(), n);
  }
};

}  // namespace products
