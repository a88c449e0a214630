// For tools/bench-emulator: times one traced launch of the shipped vector add, by the host's clock.
#include <chrono>
#include <warpsweep/plugin.cuh>

#include "../../plugins/memory/access_kernels.cuh"

struct EmulatorSpeed {
  size_t n = 1 << 22;
  ws::Buffer<float> a, b, sum;

  static void describe(ws::Schema<EmulatorSpeed>& s) {
    s.name("emulator_speed").metric("million_threads_a_second");
    s.variant("add", &EmulatorSpeed::run).covers();
  }
  void setup(ws::Setup& s) {
    a = s.input(s.random<float>(n));
    b = s.input(s.random<float>(n));
    sum = s.output<float>(n);
    s.work({.items = n});
    s.expect(sum, [&](size_t i) { return a.initial[i] + b.initial[i]; });
    s.metric("million_threads_a_second", [this](ws::Launch& launch) {
      const auto start = std::chrono::steady_clock::now();
      run(launch);
      launch.wait();
      return double(n) / std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    });
  }
  void run(ws::Launch& launch) const { launch(memory::add_sequential<float>, a.data(), b.data(), sum.data(), n); }
};

WARPSWEEP_PLUGIN(EmulatorSpeed)
