// A benchmark whose own metric `cost` is a known function of its knobs, for searches that need no times.
#include <chrono>
#include <cmath>
#include <thread>
#include <warpsweep/plugin.cuh>

namespace {

__global__ void put(int* out, int value) { *out = value; }

struct Landscape {
  int n = 1;
  int x = 10, y = 10, z = 10, idle = 0, pause_ms = 0;
  ws::Buffer<int> out;

  // The least is 1, at x = 70 + n, y = 30 and z = 50. Only x and y matter much.
  [[nodiscard]] double cost() const {
    return 1 + std::pow((x - 70 - n) / 20.0, 2) + std::pow((y - 30) / 30.0, 2) + std::abs(z - 50) / 500.0;
  }

  static void describe(ws::Schema<Landscape>& s) {
    s.name("landscape").metric("cost", "a function of the knobs");
    s.param("n", &Landscape::n);
    const auto pause = s.knob("pause_ms", &Landscape::pause_ms);
    const auto wait = [](Landscape& l, ws::Setup&) {
      std::this_thread::sleep_for(std::chrono::milliseconds(l.pause_ms));
    };
    s.variant("tuned", [](Landscape& l, ws::Launch& launch) { launch.with(1, 1)(put, l.out.data(), l.x > 80 ? 0 : 1); })
        .own_shape()
        .knob(s.knob("x", &Landscape::x))
        .knob(s.knob("y", &Landscape::y))
        .knob(s.knob("z", &Landscape::z))
        .knob(s.knob("idle", &Landscape::idle))
        .knob(pause)
        .prepare(wait);
    s.variant("plain", [](Landscape& l, ws::Launch& launch) { launch.with(1, 1)(put, l.out.data(), 1); })
        .own_shape()
        .prepare([](Landscape& l, ws::Setup&) { l.x = l.y = l.z = 0; });
  }
  void setup(ws::Setup& s) {
    out = s.output<int>(1);
    s.expect(out, std::vector{1});
    s.metric("cost", [this](ws::Launch& /*launch*/) { return cost(); });
  }
};

}  // namespace

WARPSWEEP_PLUGIN(Landscape)
