// A matrix with a few rows or a few columns would leave most of a square tile empty. Its transpose only deals one
// long run of elements out to a few lines, or gathers it from them, so a block takes a stretch of every line.
#pragma once

#include <algorithm>
#include <bit>
#include <warpsweep/plugin.cuh>

namespace transpose {

constexpr unsigned widest_narrow = 32;

// Element i of line l is element i * lines + l of the run. A block takes 2^stretch_bits elements of each line.
template <class T, bool Deals, unsigned Threads, unsigned PerThread>
__global__ void __launch_bounds__(Threads)
    narrow(const T* __restrict__ in, T* __restrict__ out, unsigned lines, size_t length, unsigned stretch_bits) {
  __shared__ T run[Threads * PerThread / 32 * 33];
  const size_t start = size_t{blockIdx.x} << stretch_bits;
  const auto stretch = unsigned(min(length - start, size_t{1} << stretch_bits));

  // Where a thread's k-th element is, on either side.
  struct Place {
    bool exists;
    size_t global;
    unsigned in_run;
  };
  const auto place = [&](bool on_lines, unsigned k) -> Place {
    const unsigned item = k * Threads + threadIdx.x;
    if (!on_lines) return {item < stretch * lines, start * lines + item, item};
    const unsigned line = item >> stretch_bits;
    const unsigned i = item - (line << stretch_bits);
    return {line < lines && i < stretch, line * length + start + i, i * lines + line};
  };

  T held[PerThread] = {};
#pragma unroll
  for (unsigned k = 0; k < PerThread; ++k) {
    if (const Place from = place(!Deals, k); from.exists) held[k] = in[from.global];
  }
#pragma unroll
  for (unsigned k = 0; k < PerThread; ++k) {
    if (const Place from = place(!Deals, k); from.exists) run[from.in_run + from.in_run / 32] = held[k];
  }
  __syncthreads();
#pragma unroll
  for (unsigned k = 0; k < PerThread; ++k) {
    if (const Place to = place(Deals, k); to.exists) out[to.global] = run[to.in_run + to.in_run / 32];
  }
}

template <class T, unsigned Threads = 256, unsigned PerThread = 4>
void launch_narrow(const ws::Launch& launch, const T* in, T* out, size_t rows, size_t cols) {
  const auto lines = unsigned(std::min(rows, cols));
  const size_t length = std::max(rows, cols);
  const unsigned stretch = std::bit_floor(Threads * PerThread / lines);
  const auto kernel = cols < rows ? narrow<T, true, Threads, PerThread> : narrow<T, false, Threads, PerThread>;
  launch.with(ws::blocks_for(length, stretch), Threads)(kernel, in, out, lines, length,
                                                        unsigned(std::countr_zero(stretch)));
}

}  // namespace transpose
