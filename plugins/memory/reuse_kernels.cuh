// c = a * b, for square row-major matrices. Every element of a and b is needed n times. Each kernel keeps it nearer
// to the arithmetic than the one before: in the caches, in shared memory, in registers.
#pragma once

#include <warpsweep/plugin.cuh>

namespace memory {

// An element of a matrix, or zero beyond its edge, so that a partly filled tile needs no code of its own.
__device__ inline float element_at(const float* matrix, size_t n, size_t row, size_t col) {
  return row < n && col < n ? matrix[row * n + col] : 0;
}

// A thread for each element of c. Each multiply-add takes two loads from global memory.
static __global__ void multiply_naive(const float* a, const float* b, float* c, size_t n) {
  const size_t row = size_t{blockIdx.y} * blockDim.y + threadIdx.y;
  const size_t col = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (row >= n || col >= n) return;
  float sum = 0;
  for (size_t k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

// A block of Tile x Tile threads loads a tile of each matrix, and uses each element Tile times.
// Each multiply-add still takes two loads, but from shared memory.
template <unsigned Tile>
__global__ void multiply_tiled(const float* a, const float* b, float* c, size_t n) {
  __shared__ float tile_a[Tile][Tile];
  __shared__ float tile_b[Tile][Tile];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const size_t row = size_t{blockIdx.y} * Tile + y;
  const size_t col = size_t{blockIdx.x} * Tile + x;
  float sum = 0;
  for (size_t start = 0; start < n; start += Tile) {
    tile_a[y][x] = element_at(a, n, row, start + x);
    tile_b[y][x] = element_at(b, n, start + y, col);
    __syncthreads();
#pragma unroll
    for (unsigned k = 0; k < Tile; ++k) sum += tile_a[y][k] * tile_b[k][x];
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}

// A block of 16 x 16 threads makes 64 x 64 elements of c.
constexpr unsigned patch_threads = 16, patch_side = 4, patch_tile = patch_threads * patch_side;

// Each thread keeps a 4 x 4 patch of c in registers, so 8 shared loads feed 16 multiply-adds. The next tiles are on
// their way from global memory while these are multiplied.
static __global__ void multiply_prefetched(const float* a, const float* b, float* c, size_t n) {
  __shared__ float tile_a[patch_tile][patch_threads];
  __shared__ float tile_b[patch_threads][patch_tile];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const size_t top = size_t{blockIdx.y} * patch_tile + y;
  const size_t left = size_t{blockIdx.x} * patch_tile + x;

  float next_a[patch_side];
  float next_b[patch_side];
  const auto fetch = [&](size_t start) {
#pragma unroll
    for (unsigned i = 0; i < patch_side; ++i) {
      next_a[i] = element_at(a, n, top + size_t{i} * patch_threads, start + x);
      next_b[i] = element_at(b, n, start + y, left + size_t{i} * patch_threads);
    }
  };

  float patch[patch_side][patch_side] = {};
  fetch(0);
  for (size_t start = 0; start < n; start += patch_threads) {
#pragma unroll
    for (unsigned i = 0; i < patch_side; ++i) {
      tile_a[y + i * patch_threads][x] = next_a[i];
      tile_b[y][x + i * patch_threads] = next_b[i];
    }
    __syncthreads();
    fetch(start + patch_threads);
#pragma unroll
    for (unsigned k = 0; k < patch_threads; ++k) {
      float from_b[patch_side];
      for (unsigned j = 0; j < patch_side; ++j) from_b[j] = tile_b[k][x + j * patch_threads];
      for (unsigned i = 0; i < patch_side; ++i) {
        const float from_a = tile_a[y + i * patch_threads][k];
        for (unsigned j = 0; j < patch_side; ++j) patch[i][j] += from_a * from_b[j];
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (unsigned i = 0; i < patch_side; ++i) {
    for (unsigned j = 0; j < patch_side; ++j) {
      const size_t row = top + size_t{i} * patch_threads;
      const size_t col = left + size_t{j} * patch_threads;
      if (row < n && col < n) c[row * n + col] = patch[i][j];
    }
  }
}

}  // namespace memory
