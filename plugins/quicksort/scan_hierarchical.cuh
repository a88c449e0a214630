// A prefix sum in three steps: each block scans its own elements, the blocks' totals are scanned in the same way,
// and each block adds the total of those before it. Every element is read twice and written twice.
#pragma once

#include <vector>
#include <warpsweep/plugin.cuh>

#include "prefix.cuh"

namespace quicksort {

// `in` and `out` may be the same.
template <class T>
__global__ void scan_blocks(const T* in, T* out, size_t n, T* totals) {
  const size_t i = ws::thread_index();
  const T sum = block_prefix<T>(i < n ? in[i] : 0);
  if (i >= n) return;
  out[i] = sum;
  if (i + 1 == n || ws::thread_in_block() + 1 == ws::block_size()) totals[ws::block_index()] = sum;
}

template <class T>
__global__ void add_earlier_blocks(T* out, size_t n, const T* totals) {
  const size_t i = ws::thread_index();
  if (i < n && ws::block_index() > 0) out[i] += totals[ws::block_index() - 1];
}

// For variants that scan: a thread for each element, in whole warps.
inline ws::Shape scan_shape(size_t n, dim3 block) {
  ws::skip_unless(ws::threads_in(block) % 32 == 0, "the block must be whole warps, a multiple of 32 threads");
  return {ws::blocks_for(n, ws::threads_in(block))};
}

template <class T>
class HierarchicalScan {
 public:
  void prepare(ws::Setup& s, size_t n) {
    counts_ = {n};
    totals_.clear();
    do {
      counts_.push_back(ws::blocks_for(counts_.back(), ws::threads_in(s.launch().block)));
      totals_.push_back(s.scratch<T>("totals", counts_.back()).data());
    } while (counts_.back() > 1);
  }

  void operator()(const ws::Launch& launch, const T* in, T* out, size_t level = 0) const {
    T* totals = totals_[level];
    launch(scan_blocks<T>, in, out, counts_[level], totals);
    if (level + 1 == totals_.size()) return;
    (*this)(launch.with(counts_[level + 2], launch.block), totals, totals, level + 1);
    launch(add_earlier_blocks<T>, out, counts_[level], totals);
  }

 private:
  std::vector<size_t> counts_;  // The elements at each level, which are the blocks of the level before.
  std::vector<T*> totals_;
};

}  // namespace quicksort
