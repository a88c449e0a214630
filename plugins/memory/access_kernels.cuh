// Kernels that add two vectors, and differ only in which element a thread takes. Device memory moves in 32-byte
// sectors: the 32 floats that a warp loads need four at best, and 32 at worst.
#pragma once

#include <warpsweep/plugin.cuh>

namespace memory {

// Neighbouring threads take neighbouring elements: four sectors a warp.
template <class T>
__global__ void add_sequential(const T* a, const T* b, T* sum, size_t n) {
  const size_t i = ws::thread_index();
  if (i < n) sum[i] = a[i] + b[i];
}

// Each thread swaps with its neighbour. The warp touches the same four sectors, and the order within them is free.
template <class T>
__global__ void add_permuted(const T* a, const T* b, T* sum, size_t n) {
  const size_t i = ws::thread_index() ^ 1;
  if (i < n) sum[i] = a[i] + b[i];
}

// The warp's elements start off a sector's edge, and so spill into a fifth. The last threads wrap round to the start.
template <class T>
__global__ void add_offset(const T* a, const T* b, T* sum, size_t n, size_t offset) {
  size_t i = ws::thread_index();
  if (i >= n) return;
  i = i + offset < n ? i + offset : i + offset - n;
  sum[i] = a[i] + b[i];
}

// Neighbouring threads are a whole grid apart: each uses one element of a sector of its own.
template <class T>
__global__ void add_strided(const T* a, const T* b, T* sum, size_t n) {
  const size_t i = ws::thread_in_block() * ws::block_count() + ws::block_index();
  if (i < n) sum[i] = a[i] + b[i];
}

// Every thread loads a[0]. That is one sector a warp, mostly unused, but always in the cache.
template <class T>
__global__ void add_broadcast(const T* a, const T* b, T* sum, size_t n) {
  const size_t i = ws::thread_index();
  if (i < n) sum[i] = a[0] + b[i];
}

// The same value from constant memory, whose cache serves one address to a whole warp. No load is left for it.
template <class T>
__constant__ T constant_addend;

template <class T>
__global__ void add_constant(const T* b, T* sum, size_t n) {
  const size_t i = ws::thread_index();
  if (i < n) sum[i] = constant_addend<T> + b[i];
}

// The same value as an argument. Arguments live in constant memory too, with no upload to write.
template <class T>
__global__ void add_argument(T addend, const T* b, T* sum, size_t n) {
  const size_t i = ws::thread_index();
  if (i < n) sum[i] = addend + b[i];
}

// The grid steps through the vectors as a whole, so any grid is right and every warp stays coalesced.
template <class T>
__global__ void add_grid_stride(const T* a, const T* b, T* sum, size_t n) {
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) sum[i] = a[i] + b[i];
}

}  // namespace memory
