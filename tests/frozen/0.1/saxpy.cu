#include <warpsweep/plugin.cuh>

template <class T>
__global__ void saxpy(T a, const T* x, T* y, size_t n) {
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) y[i] += a * x[i];
}

template <class T>
struct Saxpy {
  size_t n = 1 << 24;
  T a = 2;
  ws::Buffer<T> x, y;

  static void describe(ws::Schema<Saxpy>& s) {
    s.name("saxpy", "y = a*x + y").dtype(T{});
    s.param("n", &Saxpy::n, "vector length").min(1);
    s.param("a", &Saxpy::a, "scale factor").min(-1000).max(1000);
    s.variant("grid_stride", &Saxpy::run);
  }
  void setup(ws::Setup& s) {
    x = s.input(s.random<T>(n));
    y = s.inout(s.random<T>(n));  // Restored, untimed, before every launch.
    s.work({.items = n, .bytes = 3 * n * sizeof(T), .flops = 2 * n});
    s.expect(y, [&](size_t i) { return a * x.initial[i] + y.initial[i]; });
  }
  void run(ws::Launch& launch) { launch(saxpy<T>, a, x.data(), y.data(), n); }
};

WARPSWEEP_PLUGIN(Saxpy<float>, Saxpy<double>)
