// The padded tile, with three changes that keep device memory busy:
//  - A tile is 64 x 64, so each run of neighbouring bytes is twice as long.
//  - A thread issues all its loads before its first shared store, so they are in flight together.
//  - Consecutive blocks follow the output's rows, so blocks that share a sector write it at about the same time.
#pragma once

#include <warpsweep/plugin.cuh>

namespace transpose {

// Launch it with Side x Height threads, and a one-dimensional grid of a block for each tile.
template <class T, unsigned Side, unsigned Height>
__global__ void __launch_bounds__(Side* Height)
    tuned(const T* __restrict__ in, T* __restrict__ out, size_t rows, size_t cols, unsigned tiles_down) {
  constexpr unsigned per_thread = Side / Height;
  __shared__ T tile[Side][Side + 1];
  const size_t top = size_t{blockIdx.x % tiles_down} * Side;
  const size_t left = size_t{blockIdx.x / tiles_down} * Side;
  const unsigned tile_rows = rows - top < Side ? unsigned(rows - top) : Side;
  const unsigned tile_cols = cols - left < Side ? unsigned(cols - left) : Side;
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;

  const T* from = in + (top + y) * cols + left + x;
  T held[per_thread] = {};
#pragma unroll
  for (unsigned k = 0; k < per_thread; ++k) {
    if (x < tile_cols && y + k * Height < tile_rows) held[k] = from[cols * k * Height];
  }
#pragma unroll
  for (unsigned k = 0; k < per_thread; ++k) tile[y + k * Height][x] = held[k];
  __syncthreads();

  T* to = out + (left + y) * rows + top + x;
#pragma unroll
  for (unsigned k = 0; k < per_thread; ++k) {
    if (x < tile_rows && y + k * Height < tile_cols) to[rows * k * Height] = tile[x][y + k * Height];
  }
}

template <class T, unsigned Side = 64, unsigned Height = 8>
void launch_tuned(const ws::Launch& launch, const T* in, T* out, size_t rows, size_t cols) {
  const size_t tiles_down = ws::blocks_for(rows, Side);
  const size_t tiles = tiles_down * ws::blocks_for(cols, Side);
  launch.with(tiles, dim3(Side, Height))(tuned<T, Side, Height>, in, out, rows, cols, unsigned(tiles_down));
}

}  // namespace transpose
