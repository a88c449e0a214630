// The padded tile, with five changes that keep device memory busy:
//  - A tile is larger, so each run of neighbouring bytes is longer.
//  - A thread issues all its loads before its first shared store, so they are in flight together.
//  - Where the input's rows start off a 256-byte boundary, a tile fetches the rest of those bytes for its neighbour.
//  - Consecutive blocks follow the output's rows.
//  - Where those rows start off a 64-byte boundary, each row's piece is shifted back to one, so that no two blocks
//    write parts of those bytes. The block reads a few more rows of the input to make up for it.
// experiments/tuning/transpose.yaml sweeps the sizes.
#pragma once

#include <warpsweep/plugin.cuh>

#include "../common/prefetch.cuh"
#include "narrow.cuh"
#include "staged.cuh"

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
    if (row < rows && left + x < cols) held[k] = common::load_with_neighbours(in + size_t{row} * cols + left + x);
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

template <class S, class T>
void launch_staged(const ws::Launch& launch, const T* in, T* out, size_t rows, size_t cols) {
  const size_t tiles_down = ws::blocks_for(rows + S::longest_shift(unsigned(rows)), S::tall);
  launch.with(tiles_down * ws::blocks_for(cols, S::wide), S::threads, S::shared_bytes)(
      staged<S>, in, out, unsigned(rows), unsigned(cols), unsigned(tiles_down));
}

template <class T>
void launch_tuned(const ws::Launch& launch, const T* in, T* out, size_t rows, size_t cols) {
  if (std::min(rows, cols) <= widest_narrow) return launch_narrow(launch, in, out, rows, cols);
  if constexpr (sizeof(T) < 4) {
    launch_staged<Staging<T, 128 / sizeof(T), 256, 512>>(launch, in, out, rows, cols);
  } else {
    constexpr unsigned edge = 64 / sizeof(T);
    if (rows % edge == 0) return launch_tiles<T, 64, 64, 512, 0>(launch, in, out, rows, cols);
    launch_tiles<T, 64, 64, 512, edge>(launch, in, out, rows, cols);
  }
}

}  // namespace transpose
