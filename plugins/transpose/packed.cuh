// tuned.cuh, for elements of one or two bytes. One element a thread would move too little at a time, so global and
// shared memory see only whole, aligned words:
//  - A thread loads a word from each of a few rows, and turns that small square in its registers.
//  - Where a row or a piece of output starts within a word, a funnel shift makes one word of two neighbours.
#pragma once

#include <cstdint>
#include <type_traits>
#include <warpsweep/plugin.cuh>

namespace transpose {

template <class T>
constexpr unsigned per_word = 4 / sizeof(T);

// The word that starts `skipped` elements into `low`, and goes on in `high`.
template <class T>
__device__ __forceinline__ unsigned word_within(unsigned low, unsigned high, unsigned skipped) {
  return __funnelshift_r(low, high, skipped * 8 * unsigned(sizeof(T)));
}

// Each word holds a row of a square, and then a column. A selector's digits pick bytes, of its two words' eight.
__device__ __forceinline__ void turn(unsigned (&square)[2]) {
  const unsigned left = __byte_perm(square[0], square[1], 0x5410);
  square[1] = __byte_perm(square[0], square[1], 0x7632);
  square[0] = left;
}
__device__ __forceinline__ void turn(unsigned (&square)[4]) {
  unsigned even[2] = {__byte_perm(square[0], square[1], 0x6240), __byte_perm(square[2], square[3], 0x6240)};
  unsigned odd[2] = {__byte_perm(square[0], square[1], 0x7351), __byte_perm(square[2], square[3], 0x7351)};
  turn(even);
  turn(odd);
  square[0] = even[0], square[1] = odd[0], square[2] = even[1], square[3] = odd[1];
}

// The elements after the last whole word.
template <class T>
__device__ unsigned partial_word(const T* in, size_t count) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(in);
  unsigned word = 0;
  for (size_t i = count * sizeof(T) / 4 * 4; i < count * sizeof(T); ++i) word |= unsigned{bytes[i]} << i % 4 * 8;
  return word;
}

// Stores a word at element `row` of a row of the output. It may start before that row, or end after it.
template <class T>
__device__ __forceinline__ void store_word(T* line, unsigned row, unsigned rows, unsigned word) {
  if (row < rows && row + per_word<T> <= rows) {
    *reinterpret_cast<unsigned*>(line + row) = word;
    return;
  }
#pragma unroll 1
  for (unsigned k = 0; k < per_word<T>; ++k, word >>= 8 * sizeof(T)) {
    using Bits = std::conditional_t<sizeof(T) == 1, uint8_t, uint16_t>;
    if (row + k < rows) reinterpret_cast<Bits*>(line)[row + k] = Bits(word);
  }
}

// The parameters are those of `tuned`.
template <class T, unsigned Tall, unsigned Wide, unsigned Threads, unsigned Edge>
__global__ void __launch_bounds__(Threads)
    packed(const T* __restrict__ in, T* __restrict__ out, unsigned rows, unsigned cols, unsigned tiles_down) {
  constexpr unsigned side = per_word<T>;
  constexpr unsigned words_across = Wide / side, words_down = (Edge + Tall) / side;
  // Column c of the input is tile[c % side][c / side], so that neither side has a bank conflict.
  __shared__ unsigned tile[side][words_across][words_down | 1];
  const unsigned top = blockIdx.x % tiles_down * Tall - Edge;  // Rows above the first wrap round to very large ones.
  const unsigned left = blockIdx.x / tiles_down * Wide;

  const size_t count = size_t{rows} * cols;
  const unsigned last_word = left + Wide + side > cols ? partial_word(in, count) : 0;
  const auto load = [&](size_t word, bool is_needed) {
    return is_needed && word < count / side ? reinterpret_cast<const unsigned*>(in)[word] : last_word;
  };

  constexpr unsigned squares_at_once = Threads / words_across;
  constexpr unsigned squares = (words_down + squares_at_once - 1) / squares_at_once;
  const unsigned x = threadIdx.x % words_across;
  const unsigned y = threadIdx.x / words_across;
  unsigned held[squares][side];
#pragma unroll
  for (unsigned k = 0; k < squares; ++k) {
#pragma unroll
    for (unsigned i = 0; i < side; ++i) {
      const unsigned row = top + (y + k * squares_at_once) * side + i;
      const bool exists = y + k * squares_at_once < words_down && row < rows && left + x * side < cols;
      const size_t first = size_t{row} * cols + (left + x * side);
      held[k][i] =
          word_within<T>(load(first / side, exists), load(first / side + 1, exists && first % side != 0), first % side);
    }
  }
#pragma unroll
  for (unsigned k = 0; k < squares; ++k) {
    if (y + k * squares_at_once >= words_down) break;
    turn(held[k]);
#pragma unroll
    for (unsigned i = 0; i < side; ++i) tile[i][x][y + k * squares_at_once] = held[k][i];
  }
  __syncthreads();

  constexpr unsigned cols_at_once = Threads / (Tall / side);
#pragma unroll
  for (unsigned k = 0; k < Wide / cols_at_once; ++k) {
    const unsigned col = threadIdx.x / (Tall / side) + k * cols_at_once;
    unsigned row = Edge + threadIdx.x % (Tall / side) * side;
    if constexpr (Edge > 0) row -= (left + col) * rows % Edge;
    const unsigned* words = tile[col % side][col / side] + row / side;
    const unsigned word = word_within<T>(words[0], row % side != 0 ? words[1] : 0, row % side);
    if (left + col < cols) store_word(out + size_t{left + col} * rows, top + row, rows, word);
  }
}

template <class T, unsigned Tall, unsigned Wide, unsigned Threads, unsigned Edge>
void launch_packed(const ws::Launch& launch, const T* in, T* out, size_t rows, size_t cols) {
  const size_t tiles_down = ws::blocks_for(rows + Edge, Tall);
  launch.with(tiles_down * ws::blocks_for(cols, Wide), Threads)(packed<T, Tall, Wide, Threads, Edge>, in, out,
                                                                unsigned(rows), unsigned(cols), unsigned(tiles_down));
}

}  // namespace transpose
