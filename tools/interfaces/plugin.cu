// y = x^2 + 1, as a plugin.
#include <warpsweep/plugin.cuh>

namespace {

__global__ void square(const float* x, float* y, size_t n) {
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) y[i] = x[i] * x[i] + 1;
}

struct Square {
  size_t n = 4096;
  ws::Buffer<float> x, y;

  static void describe(ws::Schema<Square>& s) {
    s.name("square");
    s.param("n", &Square::n).min(1);
    s.variant("square", &Square::run);
  }
  void setup(ws::Setup& s) {
    x = s.input(s.random<float>(n));
    y = s.output<float>(n);
    s.work({.items = n});
    s.expect(y, [&](size_t i) { return x.initial[i] * x.initial[i] + 1; });
  }
  void run(ws::Launch& launch) const { launch(square, x.data(), y.data(), n); }
};

}  // namespace

WARPSWEEP_PLUGIN(Square)
