// Flag, scan, scatter. The prefix sum of the flags tells each kept key how many are kept up to it, which is its place.
//
//   keys above 4   4 5 2 5 8 9 1 0 3 7
//   flags          0 1 0 1 1 1 0 0 0 1
//   sums           0 1 1 2 3 4 4 4 4 5
//   kept           5 5 8 9 7
#pragma once

#include <warpsweep/plugin.cuh>

#include "scan_hierarchical.cuh"

namespace quicksort {

struct Selection {
  const unsigned* keys;
  size_t n;
  unsigned pivot;
  unsigned* kept;
  unsigned* count;
};

static __global__ void flag_above(Selection task, unsigned* flags) {
  const size_t i = ws::thread_index();
  if (i < task.n) flags[i] = task.keys[i] > task.pivot ? 1 : 0;
}

static __global__ void scatter_flagged(Selection task, const unsigned* flags, const unsigned* sums) {
  const size_t i = ws::thread_index();
  if (i < task.n && flags[i] != 0) task.kept[sums[i] - 1] = task.keys[i];
  if (i + 1 == task.n) *task.count = sums[i];
}

struct FlagScanScatter {
  ws::Buffer<unsigned> flags, sums;
  HierarchicalScan<unsigned> scan;

  void prepare(ws::Setup& s, size_t n) {
    flags = s.scratch<unsigned>("flags", n);
    sums = s.scratch<unsigned>("sums", n);
    scan.prepare(s, n);
  }
  void operator()(const ws::Launch& launch, const Selection& task) const {
    launch(flag_above, task, flags.data());
    scan(launch, flags.data(), sums.data());
    launch(scatter_flagged, task, flags.data(), sums.data());
  }
};

}  // namespace quicksort
