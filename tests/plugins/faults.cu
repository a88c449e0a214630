// A benchmark that doubles a vector, with a variant for each way of getting that wrong.
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <thread>
#include <warpsweep/plugin.cuh>

namespace {

__global__ void twice(const float* in, float* out, size_t n) {
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) out[i] = 2 * in[i];
}

__global__ void __launch_bounds__(128) twice_in_small_blocks(const float* in, float* out, size_t n) {
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) out[i] = 2 * in[i];
}

__global__ void add_twice(const float* in, float* out, size_t n) {
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) out[i] += 2 * in[i];
}

__global__ void store(float* address, float value) { *address = value; }

__global__ void spin(const volatile float* never_negative) {
  while (*never_negative >= 0) {
  }
}

struct Faults {
  size_t n = 1000;
  std::string setup_fault = "none";
  int pause_ms = 0;
  int launches = 0;
  ws::Buffer<float> in, out;

  void good(const ws::Launch& launch) const { launch(twice, in.data(), out.data(), n); }
  void good_then_store(ws::Launch& launch, float* address, float value) const {
    good(launch);
    launch.with(1, 1)(store, address, value);
  }

  static void describe(ws::Schema<Faults>& s) {
    using ws::Launch;
    s.name("faults");
    s.param("n", &Faults::n).min(1);
    s.param("setup_fault", &Faults::setup_fault).choices({"none", "throws", "crashes", "forgets_to_check", "opts_out"});
    const auto pause = s.knob("pause_ms", &Faults::pause_ms);

    s.variant("good", &Faults::good);
    s.variant("covering", &Faults::good).covers();
    s.variant("small_blocks", [](Faults& f, Launch& l) { l(twice_in_small_blocks, f.in.data(), f.out.data(), f.n); });
    s.variant("slow", &Faults::good).knob(pause).prepare([](Faults& f, ws::Setup&) {
      std::this_thread::sleep_for(std::chrono::milliseconds(f.pause_ms));
    });
    s.variant("prints", &Faults::good).prepare([](Faults&, ws::Setup&) { std::printf("{ the plugin speaks"); });

    s.variant("ignores_shape", [](Faults& f, Launch& l) { f.good(l.with(dim3(2), 64)); });
    s.variant("lacks_shape", &Faults::good).own_shape();
    s.variant("never_prepared", &Faults::good)
        .prepare([](Faults&, ws::Setup&) { throw ws::Skip("not today"); })
        .release([](Faults&) { std::abort(); });

    s.variant("nothing", [](Faults&, Launch&) {});
    s.variant("half", [](Faults& f, Launch& l) { l(twice, f.in.data(), f.out.data(), f.n / 2); });
    s.variant("off_by_a_little",
              [](Faults& f, Launch& l) { f.good_then_store(l, f.out.data() + 7, 2.0001F * f.in.initial[7]); });
    s.variant("nan", [](Faults& f, Launch& l) {
      f.good_then_store(l, f.out.data() + f.n - 1, std::numeric_limits<float>::quiet_NaN());
    });
    s.variant("overrun", [](Faults& f, Launch& l) { l(twice, f.in.data(), f.out.data(), f.n + 1); });
    s.variant("underrun", [](Faults& f, Launch& l) { f.good_then_store(l, f.out.data() - 1, 0); });
    s.variant("changes_input", [](Faults& f, Launch& l) { f.good_then_store(l, f.in.data() + 3, -1); });
    s.variant("first_call_only", [](Faults& f, Launch& l) {
       if (f.launches++ == 0) f.good(l);
     }).prepare([](Faults& f, ws::Setup&) { f.launches = 0; });

    s.variant("runs_out_later", [](Faults& f, Launch& l) {
       if (f.launches++ > 0) ws::cuda(cudaErrorMemoryAllocation);
       f.good(l);
     }).prepare([](Faults& f, ws::Setup&) { f.launches = 0; });
    s.variant("harms_then_skips", [](Faults& f, Launch& l) {
      f.good_then_store(l, f.in.data() + 3, -1);
      f.good(l.with(1, 2048));
    });
    s.variant("needs_newer_driver", [](Faults&, Launch&) { ws::cuda(cudaErrorUnsupportedPtxVersion); });
    s.variant("works_on_host", [](Faults& f, Launch& l) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      f.good(l);
    });

    s.variant("never_clears", [](Faults& f, Launch& l) { l(add_twice, f.in.data(), f.out.data(), f.n); });
    s.variant("reads_on_host", [](Faults& f, Launch& l) {
      if (f.in.data()[0] >= 0) f.good(l);
    });

    s.variant("illegal_address", [](Faults& f, Launch& l) { f.good_then_store(l, nullptr, 0); });
    s.variant("hangs", [](Faults& f, Launch& l) { l.with(1, 1)(spin, f.in.data()); });
    s.variant("segfault", [](Faults&, Launch&) { std::raise(SIGSEGV); });
    s.variant("exits", [](Faults&, Launch&) { std::exit(0); });
    s.variant("throws", [](Faults&, Launch&) { throw std::runtime_error("=1+1, \"said\" the\nplugin"); });
    s.variant("good_again", &Faults::good);
  }

  void setup(ws::Setup& s) {
    if (setup_fault == "throws") throw std::runtime_error("no luck");
    if (setup_fault == "crashes") std::abort();
    in = s.input("in", s.random<float>(n));
    out = s.output<float>("out", n);
    s.work({.items = n, .bytes = 2 * n * sizeof(float)});
    if (setup_fault == "opts_out") s.unverified("there is no reference");
    if (setup_fault == "none") s.expect(out, [&](size_t i) { return 2 * in.initial[i]; });
  }
};

__global__ void find_extremes(int* highest, unsigned* lowest, float* lowest_real) {
  atomicMax(highest + blockIdx.x, int(threadIdx.x));
  atomicMin(lowest + blockIdx.x, threadIdx.x + 1);
  if (threadIdx.x == 0) lowest_real[blockIdx.x] = fminf(lowest_real[blockIdx.x], -1);
}

// Each variant but the last forgets to reset one of its results.
struct Extremes {
  size_t n = 1;
  ws::Buffer<int> highest;
  ws::Buffer<unsigned> lowest;
  ws::Buffer<float> lowest_real;

  static void describe(ws::Schema<Extremes>& s) {
    s.name("extremes").param("n", &Extremes::n);
    s.variant("stale_maximum", &Extremes::run<0>).own_shape();
    s.variant("stale_minimum", &Extremes::run<1>).own_shape();
    s.variant("stale_real", &Extremes::run<2>).own_shape();
    s.variant("reset", &Extremes::run<3>).own_shape();
  }
  void setup(ws::Setup& s) {
    highest = s.output<int>(n);
    lowest = s.output<unsigned>(n);
    lowest_real = s.output<float>(n);
    s.expect(highest, std::vector(n, 31));
    s.expect(lowest, std::vector(n, 1U));
    s.expect(lowest_real, std::vector(n, -1.0F));
  }
  template <int Forgotten>
  void run(ws::Launch& launch) const {
    if (Forgotten != 0) launch.zero(highest);
    if (Forgotten != 1) ws::cuda(cudaMemsetAsync(lowest.data(), 0xff, lowest.size_bytes(), launch.stream));
    if (Forgotten != 2) launch.zero(lowest_real);
    launch.with(n, 32)(find_extremes, highest.data(), lowest.data(), lowest_real.data());
  }
};

}  // namespace

WARPSWEEP_PLUGIN(Faults, Extremes)
