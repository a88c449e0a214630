// quicksort.scan: an inclusive prefix sum.
#pragma once

#include <cub/device/device_scan.cuh>
#include <warpsweep/plugin.cuh>

#include "scan_hierarchical.cuh"
#include "scan_tuned.cuh"

namespace quicksort {

struct Scan {
  size_t n = 1 << 24;
  ws::Buffer<unsigned> in, out;
  HierarchicalScan<unsigned> hierarchical;
  TunedScan tuned;

  static void describe(ws::Schema<Scan>& s) {
    s.name("quicksort.scan", "an inclusive prefix sum of u32");
    s.param("n", &Scan::n, "vector length").min(1).max(UINT32_MAX);
    s.variant("hierarchical", &Scan::run_hierarchical, "scans blocks, then their totals, then adds those")
        .covers(&Scan::shape)
        .prepare(&Scan::prepare_hierarchical);
    s.variant("tuned", &Scan::run_tuned, "one pass").own_shape().prepare(&Scan::prepare_tuned);
    s.library("cub", &Scan::call_cub, "CUB's device scan");
  }

  // The answer comes first. The differences of random numbers are as random, and sum to them modulo 2^32.
  void setup(ws::Setup& s) {
    const ws::Values<unsigned> sums = s.random<unsigned>(n);
    in = s.input("in", ws::Values<unsigned>(n, [sums](size_t i) { return sums[i] - (i > 0 ? sums[i - 1] : 0); }));
    out = s.output<unsigned>("out", n);
    s.work({.items = n, .bytes = 2 * n * sizeof(unsigned)});
    s.expect(out, sums);
  }

  [[nodiscard]] ws::Shape shape(dim3 block) const { return scan_shape(n, block); }
  void prepare_hierarchical(ws::Setup& s) { hierarchical.prepare(s, n); }
  void run_hierarchical(ws::Launch& launch) const { hierarchical(launch, in.data(), out.data()); }

  void prepare_tuned(ws::Setup& s) { tuned.prepare(s, n); }
  void run_tuned(ws::Launch& launch) const { tuned(launch, in.data(), out.data(), n); }

  cudaError_t call_cub(void* workspace, size_t& bytes, cudaStream_t stream) const {
    return cub::DeviceScan::InclusiveSum(workspace, bytes, in.data(), out.data(), uint32_t(n), stream);
  }
};

}  // namespace quicksort
