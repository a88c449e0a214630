// For tools/bench-emulator: times one emulated launch of an add and of two matrix products, by the host's clock.
#include <chrono>
#include <warpsweep/plugin.cuh>

#include "../../plugins/memory/access_kernels.cuh"
#include "../../tests/plugins/products.cuh"

namespace speed {

template <class Run>
void time_launch(ws::Setup& s, const Run& run) {
  s.metric("milliseconds", [run](ws::Launch& launch) {
    const auto start = std::chrono::steady_clock::now();
    run(launch);
    launch.wait();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  });
}

struct Add {
  size_t n = 1 << 22;
  ws::Buffer<float> a, b, sum;

  static void describe(ws::Schema<Add>& s) {
    s.name("speed.add").metric("milliseconds");
    s.variant("add", &Add::run).covers();
  }
  void setup(ws::Setup& s) {
    a = s.input(s.random<float>(n));
    b = s.input(s.random<float>(n));
    sum = s.output<float>(n);
    s.work({.items = n});
    s.expect(sum, [&](size_t i) { return a.initial[i] + b.initial[i]; });
    time_launch(s, [this](ws::Launch& launch) { run(launch); });
  }
  void run(ws::Launch& launch) const { launch(memory::add_sequential<float>, a.data(), b.data(), sum.data(), n); }
};

template <bool HasRegisterTiles>
struct Product : products::Problem {
  static void describe(ws::Schema<Product>& s) {
    s.name(HasRegisterTiles ? "speed.register_tiled" : "speed.tiled").metric("milliseconds");
    s.variant(HasRegisterTiles ? "register_tiled" : "tiled", &Product::run).own_shape();
  }
  void setup(ws::Setup& s) {
    n = HasRegisterTiles ? 512 : 256;
    Problem::setup(s);
    time_launch(s, [this](ws::Launch& launch) { run(launch); });
  }
  void run(ws::Launch& launch) const { HasRegisterTiles ? run_register_tiled(launch) : run_tiled(launch); }
};

}  // namespace speed

WARPSWEEP_PLUGIN(speed::Add, speed::Product<false>, speed::Product<true>)
