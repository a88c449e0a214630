// The padded tile, with four changes that keep device memory busy:
//  - A tile is larger, so each run of neighbouring bytes is longer.
//  - A thread issues all its loads before its first shared store, so they are in flight together.
//  - Consecutive blocks follow the output's rows.
//  - Where those rows start off a sector's edge, each row's piece is shifted back to one, so that no two blocks write
//    parts of one sector. The block reads a few more rows of the input to make up for it.
#pragma once

#include <warpsweep/plugin.cuh>

#include "narrow.cuh"
#include "packed.cuh"

namespace transpose {

// A tile is Tall x Wide elements of the input. Its pieces of output start on multiples of Edge elements, or with an
// Edge of 0 are not shifted. The grid is one-dimensional.
template <class T, unsigned Tall, unsigned Wide, unsigned Threads, unsigned Edge>
__global__ void __launch_bounds__(Threads)
    tuned(const T* __restrict__ in, T* __restrict__ out, unsigned rows, unsigned cols, unsigned tiles_down) {
  __shared__ T tile[Edge + Tall][Wide + 1];
  const unsigned top = blockIdx.x % tiles_down * Tall - Edge;  // Rows above the first wrap round to very large ones.
  const unsigned left = blockIdx.x / tiles_down * Wide;

  constexpr unsigned rows_at_once = Threads / Wide;
  constexpr unsigned loads = (Edge + Tall) / rows_at_once;
  static_assert((Edge + Tall) % rows_at_once == 0);
  const unsigned x = threadIdx.x % Wide;
  const unsigned y = threadIdx.x / Wide;
  T held[loads] = {};
#pragma unroll
  for (unsigned k = 0; k < loads; ++k) {
    const unsigned row = top + y + k * rows_at_once;
    if (row < rows && left + x < cols) held[k] = in[size_t{row} * cols + left + x];
  }
#pragma unroll
  for (unsigned k = 0; k < loads; ++k) tile[y + k * rows_at_once][x] = held[k];
  __syncthreads();

  constexpr unsigned cols_at_once = Threads / Tall;
#pragma unroll
  for (unsigned k = 0; k < Wide / cols_at_once; ++k) {
    const unsigned col = threadIdx.x / Tall + k * cols_at_once;
    unsigned row = Edge + threadIdx.x % Tall;
    if constexpr (Edge > 0) row -= (left + col) * rows % Edge;
    if (top + row < rows && left + col < cols) out[size_t{left + col} * rows + (top + row)] = tile[row][col];
  }
}

template <class T, unsigned Tall, unsigned Wide, unsigned Threads, unsigned Edge>
void launch_tiles(const ws::Launch& launch, const T* in, T* out, size_t rows, size_t cols) {
  const size_t tiles_down = ws::blocks_for(rows + Edge, Tall);
  launch.with(tiles_down * ws::blocks_for(cols, Wide), Threads)(tuned<T, Tall, Wide, Threads, Edge>, in, out,
                                                                unsigned(rows), unsigned(cols), unsigned(tiles_down));
}

template <class T>
void launch_tuned(const ws::Launch& launch, const T* in, T* out, size_t rows, size_t cols) {
  constexpr unsigned sector = 32 / sizeof(T);
  if (std::min(rows, cols) <= widest_narrow) return launch_narrow(launch, in, out, rows, cols);
  if constexpr (sizeof(T) < 4) {
    constexpr unsigned tall = 256 / sizeof(T);
    if (rows % sector == 0) return launch_packed<T, tall, 128, 512, 0>(launch, in, out, rows, cols);
    launch_packed<T, tall, 128, 512, sector>(launch, in, out, rows, cols);
  } else {
    if (rows % sector == 0) return launch_tiles<T, 64, 64, 512, 0>(launch, in, out, rows, cols);
    launch_tiles<T, 64, 64, 512, 8>(launch, in, out, rows, cols);
  }
}

}  // namespace transpose
