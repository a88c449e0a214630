// tuned.cuh, for elements of one or two bytes. One element a thread would move too little at a time, so device memory
// sees only whole, aligned runs of 16 bytes:
//  - Asynchronous copies bring each row of a tile from the 16-byte boundary before it, and are all in flight together.
//  - A thread gathers a run of output from a column of the tile, an element at a time. Shared memory has time for that.
#pragma once

#include <cstring>
#include <warpsweep/sdk/threads.cuh>

#include "../common/prefetch.cuh"

namespace transpose {

// A tile is Tall x Wide elements of the input. Its pieces of output are shifted back to a sector's edge.
template <class T, unsigned Tall, unsigned Wide, unsigned Threads>
struct Staging {
  using Element = T;
  static constexpr unsigned tall = Tall, wide = Wide, threads = Threads;
  static constexpr unsigned run = 16 / sizeof(T), sector = 2 * run;
  static constexpr unsigned runs_across = Wide / run + 1, cols_at_once = Threads / (Tall / run);

  // Neighbouring lanes read rows that are `run` apart. A run of padding between them puts those in different banks.
  __host__ __device__ static constexpr unsigned row_start(unsigned row) {
    return (row * runs_across + row / run) * run;
  }
  static constexpr unsigned shared_bytes = row_start(sector + Tall) * sizeof(T);

  __host__ __device__ static unsigned longest_shift(unsigned rows) {
    const unsigned alignment = rows & (0 - rows);
    return alignment < sector ? sector - alignment : 0;
  }

  static_assert(Tall % (8 * run) == 0 && cols_at_once % sector == 0 && Wide % cols_at_once == 0);
};

// One block's tile, in shared memory. It has a sector's worth of further rows on top, for the shifts.
template <class S, class T = typename S::Element>
struct StagedTile {
  unsigned rows, cols;  // Of the input.
  unsigned top, left;   // Rows above the first wrap round to very large ones.

  [[nodiscard]] __device__ unsigned width() const { return min(S::wide, cols - left); }
  // The elements that a row's first run has before the tile's first column.
  [[nodiscard]] __device__ unsigned lead(unsigned row) const { return row * cols % S::run; }
  [[nodiscard]] __device__ const T* at(unsigned row, unsigned col) const {
    return ws::dynamic_shared<T>() + (S::row_start(row) + lead(row) + col);
  }

  __device__ __forceinline__ void start_loading(const T* in) const {
    const size_t count = size_t{rows} * cols;
    const unsigned first_row = S::sector - S::longest_shift(rows);
    for (unsigned i = first_row * S::runs_across + threadIdx.x; i < (S::sector + S::tall) * S::runs_across;
         i += S::threads) {
      const unsigned row = i / S::runs_across, col = i % S::runs_across * S::run;
      if (top + row >= rows || col >= lead(row) + width()) continue;
      const size_t from = size_t{top + row} * cols + (left + col) - lead(row);
      T* to = ws::dynamic_shared<T>() + (S::row_start(row) + col);
      if (from + S::run <= count) {
        common::start_copy_with_neighbours(to, in + from);
      } else {
#pragma unroll 1
        for (unsigned k = 0; from + k < count; ++k) to[k] = in[from + k];
      }
    }
    common::end_copy_group();
  }

  // Stores a run from each of this thread's columns. With an odd `cols`, the four columns of a warp would meet in the
  // banks. So each starts at another word of its run, and turns the words back afterwards.
  __device__ __forceinline__ void store_runs(T* out, unsigned row, unsigned col) const {
    const unsigned turn = cols % 2 != 0 ? col % 4 : 0;
    const T* sources[S::run];
#pragma unroll
    for (unsigned k = 0; k < S::run; ++k) sources[k] = at(row + (k + turn * S::run / 4) % S::run, col);
#pragma unroll
    for (unsigned step = 0; step < S::wide; step += S::cols_at_once) {
      if (col + step >= width()) break;
      common::Run<T, S::run> gathered;
#pragma unroll
      for (unsigned k = 0; k < S::run; ++k) gathered.at[k] = sources[k][step];
      uint4 words;
      std::memcpy(&words, static_cast<const void*>(&gathered), sizeof words);
      if ((turn & 1) != 0) words = {words.w, words.x, words.y, words.z};
      if ((turn & 2) != 0) words = {words.z, words.w, words.x, words.y};
      *reinterpret_cast<uint4*>(out + size_t{left + col + step} * rows + (top + row)) = words;
    }
  }

  // The same for runs that start before a row of the output, or end after it.
  __device__ __forceinline__ void store_elements(T* out, unsigned row, unsigned col) const {
#pragma unroll 1
    for (unsigned k = row; k < row + S::run; ++k) {
      if (top + k >= rows) continue;
#pragma unroll 1
      for (unsigned c = col; c < width(); c += S::cols_at_once) out[size_t{left + c} * rows + (top + k)] = *at(k, c);
    }
  }
};

// The grid is one-dimensional.
template <class S, class T = typename S::Element>
__global__ void __launch_bounds__(S::threads)
    staged(const T* __restrict__ in, T* __restrict__ out, unsigned rows, unsigned cols, unsigned tiles_down) {
  const StagedTile<S> tile{rows, cols, blockIdx.x % tiles_down * S::tall - S::sector,
                           blockIdx.x / tiles_down * S::wide};
  tile.start_loading(in);
  common::wait_for_all_but<0>();
  __syncthreads();

  // Eight lanes go down a column. A thread's columns are whole sectors apart, so they all have the same shift.
  const unsigned col = threadIdx.x / 8 % S::cols_at_once;
  const unsigned run = threadIdx.x / 8 / S::cols_at_once * 8 + threadIdx.x % 8;
  const unsigned row = S::sector + run * S::run - (tile.left + col) * rows % S::sector;
  if (tile.top + row < rows && tile.top + row + S::run <= rows) return tile.store_runs(out, row, col);
  tile.store_elements(out, row, col);
}

}  // namespace transpose
