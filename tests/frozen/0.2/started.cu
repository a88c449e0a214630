// A warpsweep plugin. Put your own kernel, buffers and reference in place of these.
#include <warpsweep/plugin.cuh>

template <int Unroll>
__global__ void saxpy(float a, const float* __restrict__ x, float* __restrict__ y, size_t n) {
#pragma unroll Unroll
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) y[i] += a * x[i];
}

struct Benchmark {
  size_t n = 1 << 20;  // A parameter: each value is another problem.
  int unroll = 1;      // A knob: each value is another way to solve it.
  float a = 2;
  ws::Buffer<float> x, y;

  static void describe(ws::Schema<Benchmark>& s) {
    s.name("started", "y = a*x + y");
    s.param("n", &Benchmark::n, "vector length").min(1);
    const auto knob = s.knob("unroll", &Benchmark::unroll, "trips of the loop at once").choices({1, 4});
    s.variant("grid_stride", &Benchmark::run).knob(knob);
  }

  // Once for each problem, and not timed.
  void setup(ws::Setup& s) {
    x = s.input("x", s.random<float>(n, -1, 1));  // Of both signs, which hide fewer mistakes.
    y = s.inout("y", s.random<float>(n, -1, 1));  // Restored before every launch. There is also s.output<float>(n).
    s.work({.items = n, .bytes = 3 * n * sizeof(float), .flops = 2 * n});
    s.expect(y, [&](size_t i) { return a * x.initial[i] + y.initial[i]; });
  }

  // What is timed. `launch` has the grid and block that the spec sweeps.
  void run(ws::Launch& launch) const {
    ws::pick<1, 4>(unroll, [&](auto trips) { launch(saxpy<trips()>, a, x.data(), y.data(), n); });
  }
};

WARPSWEEP_PLUGIN(Benchmark)
