// reduction.divergence: what it costs when a warp's lanes take different branches, or when it has too few.
#pragma once

#include <warpsweep/plugin.cuh>

#include "divergence_kernels.cuh"

namespace reduction {

struct Divergence {
  size_t n = 1 << 22;
  unsigned paths = 2, steps = 1024;
  ws::Buffer<unsigned> in, out;

  static void describe(ws::Schema<Divergence>& s) {
    using Self = Divergence;
    s.name("reduction.divergence", "the same work for each element, in one of several branches");
    s.param("n", &Self::n, "vector length").min(1);
    s.param("paths", &Self::paths, "branches").min(1).max(most_paths);
    s.param("steps", &Self::steps, "multiply-adds in each branch").min(1).max(1 << 20);
    s.variant("by_lane", &Self::run<branch_by_lane>, "neighbouring threads take different branches").covers();
    s.variant("by_warp", &Self::run<branch_by_warp>, "neighbouring warps do").covers();
  }

  [[nodiscard]] Recurrence work() const { return {.factor = 1664525, .term = 1013904223, .steps = steps}; }

  // Any number of multiply-adds come to a single one.
  void setup(ws::Setup& s) {
    in = s.input("in", s.random<unsigned>(n));
    out = s.output<unsigned>("out", n);
    s.work({.items = n});
    unsigned factor = 1;
    unsigned term = 0;
    for (unsigned step = 0; step < steps; ++step) {
      factor *= work().factor;
      term = term * work().factor + work().term;
    }
    s.expect(out, [&](size_t i) { return in.initial[i] * factor + term; });
  }

  template <auto Kernel>
  void run(ws::Launch& launch) {
    launch(Kernel, in.data(), out.data(), n, paths, work());
  }
};

}  // namespace reduction
