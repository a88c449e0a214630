// memory.intensity: the roofline, from the ratio of arithmetic to bytes moved.
#pragma once

#include <warpsweep/plugin.cuh>

#include "intensity_kernels.cuh"

namespace memory {

struct Intensity {
  size_t n = 1 << 26;
  unsigned flops = 2;
  ws::Buffer<float> in, out;

  static void describe(ws::Schema<Intensity>& s) {
    s.name("memory.intensity", "loads each float, does arithmetic on it, and stores it");
    s.param("n", &Intensity::n, "vector length").min(1);
    s.param("flops", &Intensity::flops, "operations on each element, which moves 8 bytes").min(1).max(1 << 20);
    s.variant("fma", &Intensity::run, "a chain of multiply-adds").any_grid(&Intensity::over_packs);
  }

  // Each step is x * 1 + 1, which the compiler cannot know. So the reference needs no loop, and counts every step.
  void setup(ws::Setup& s) {
    in = s.input("in", s.random<int>(n, -(1 << 20), 1 << 20).as<float>());
    out = s.output<float>("out", n);
    s.work({.items = n, .bytes = 2 * n * sizeof(float), .flops = n * flops});
    const auto stepped = [&, steps = (flops + 1) / 2](size_t i) { return in.initial[i] + float(steps); };
    s.expect(out, stepped, ws::exactly);
  }

  [[nodiscard]] ws::Shape over_packs(dim3 block) const {
    return {ws::blocks_for(n, ws::threads_in(block) * ws::Packs<float>::size)};
  }

  void run(ws::Launch& launch) { launch(multiply_add, in.data(), out.data(), n, flops, 1, 1); }
};

}  // namespace memory
