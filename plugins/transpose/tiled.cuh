// A block turns a 32 x 32 tile in shared memory, so that both its reads and its writes run along rows.
// The cost moves to shared memory, which has 32 banks: a warp waits once for each word that it needs from one bank.
#pragma once

#include <warpsweep/plugin.cuh>

namespace transpose {

constexpr unsigned tile_side = 32;

// Row after row. A column lies in a single bank, so reading it is a 32-way conflict.
struct Plain {
  static constexpr unsigned size = tile_side * tile_side;
  __device__ static unsigned at(unsigned row, unsigned col) { return row * tile_side + col; }
};

// One unused element after each row moves the next row along by a bank, so a column meets every bank once.
struct Padded {
  static constexpr unsigned size = tile_side * (tile_side + 1);
  __device__ static unsigned at(unsigned row, unsigned col) { return row * (tile_side + 1) + col; }
};

// Each row is shuffled by xor with its number. A column meets every bank once, and no memory is wasted.
struct Swizzled {
  static constexpr unsigned size = tile_side * tile_side;
  __device__ static unsigned at(unsigned row, unsigned col) { return row * tile_side + (col ^ row); }
};

// The block is 32 threads wide, and its warps take the tile's rows in turn.
template <class T, class Layout>
__global__ void tiled(const T* in, T* out, size_t rows, size_t cols) {
  __shared__ T tile[Layout::size];
  const size_t top = size_t{blockIdx.y} * tile_side;
  const size_t left = size_t{blockIdx.x} * tile_side;
  const unsigned lane = threadIdx.x;

  for (unsigned row = threadIdx.y; row < tile_side; row += blockDim.y) {
    if (top + row < rows && left + lane < cols) tile[Layout::at(row, lane)] = in[(top + row) * cols + left + lane];
  }
  __syncthreads();
  for (unsigned col = threadIdx.y; col < tile_side; col += blockDim.y) {
    if (left + col < cols && top + lane < rows) out[(left + col) * rows + top + lane] = tile[Layout::at(lane, col)];
  }
}

}  // namespace transpose
