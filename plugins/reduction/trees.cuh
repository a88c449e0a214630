// A block adds up an element a thread, as a tree in shared memory, and writes one sum. Further launches add up
// those sums. The three trees make the same number of additions, and differ in which threads make them.
#pragma once

#include <warpsweep/plugin.cuh>

namespace reduction {

// Every second thread works, then every fourth. Each warp runs each step, with ever fewer of its lanes active.
struct Divergent {
  template <class T>
  __device__ static void add_up(T* sums, unsigned thread, unsigned threads) {
    for (unsigned step = 1; step < threads; step *= 2) {
      if (thread % (2 * step) == 0) sums[thread] += sums[thread + step];
      __syncthreads();
    }
  }
};

// The same additions, made by the first threads, so that whole warps rest. But the stride between neighbouring lanes
// doubles at each step, and so do the bank conflicts.
struct Interleaved {
  template <class T>
  __device__ static void add_up(T* sums, unsigned thread, unsigned threads) {
    for (unsigned step = 1; step < threads; step *= 2) {
      const unsigned at = 2 * step * thread;
      if (at < threads) sums[at] += sums[at + step];
      __syncthreads();
    }
  }
};

// The first half takes in the second. Neighbouring lanes work, on neighbouring words: neither fault is left.
struct Sequential {
  template <class T>
  __device__ static void add_up(T* sums, unsigned thread, unsigned threads) {
    for (unsigned half = threads / 2; half > 0; half /= 2) {
      if (thread < half) sums[thread] += sums[thread + half];
      __syncthreads();
    }
  }
};

// The block's size is a power of two, and it has a shared element for each thread.
template <class T, class Tree>
__global__ void sum_by_tree(const T* in, size_t n, T* block_sums) {
  T* sums = ws::dynamic_shared<T>();
  const unsigned thread = ws::thread_in_block();
  const size_t i = ws::thread_index();
  sums[thread] = i < n ? in[i] : 0;
  __syncthreads();
  Tree::add_up(sums, thread, ws::block_size());
  if (thread == 0 && i < n) block_sums[ws::block_index()] = sums[0];
}

}  // namespace reduction
