// What plugins do to their process and their GPU. The kernel is right in every variant but `does_nothing`.
#include <cooperative_groups.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <warpsweep/plugin.cuh>

namespace {

__global__ void number(int* out, size_t n) {
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) out[i] = int(i);
}

// Lets the next kernel start long before it writes.
__global__ void number_wrongly_and_late(int* out, size_t n) {
  ws::let_next_kernel_start();
#if __CUDA_ARCH__ >= 900
  __nanosleep(200'000);
#endif
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) out[i] = -1;
}

__global__ void number_early(int* out, size_t n, bool waits) {
  if (waits) ws::wait_for_last_kernel();
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) out[i] = int(i);
}

__global__ void number_together(int* out, size_t n) {
  cooperative_groups::this_grid().sync();
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) out[i] = int(i);
}

constexpr bool grid_binds_to_its_sides() {
  ws::Grid grid{2, 3, 4};
  auto& [x, y, z] = grid;
  x = 5;
  const auto [width, height, depth] = grid;
  return width == 5 && height == y && depth == z && z == 4;
}
static_assert(grid_binds_to_its_sides());

// What the process has done so far.
bool has_hoarded = false;
size_t leaked_bytes = 0;

struct Habits {
  size_t n = 64;
  int id = 0;
  unsigned cluster = 4;
  bool waits = true;
  unsigned rows = 0;  // Known only after `setup`.
  ws::Buffer<int> out;

  void run(const ws::Launch& launch) const { launch(number, out.data(), n); }

  using H = Habits;

  static void describe(ws::Schema<Habits>& s) {
    s.name("habits").param("n", &H::n);
    const auto id = s.knob("id", &H::id);
    s.variant("fine", &H::run).knob(id);
    s.variant("does_nothing", [](H&, ws::Launch&) {}).own_shape();
    s.variant("prints", &H::run).knob(id).prepare([](H&, ws::Setup&) {
      usleep(20'000);
      std::puts("debugging");
      std::fflush(stdout);
    });
    s.variant("forks", &H::run).prepare([](H&, ws::Setup&) {
      if (fork() == 0) execlp("no-such-program", "no-such-program", nullptr);
    });
    s.variant("changes_folder", &H::run).prepare([](H&, ws::Setup&) { std::filesystem::current_path("/"); });
    s.variant("reads_the_spec", &H::run).prepare([](H&, ws::Setup&) {
      ws::skip_unless(std::filesystem::exists("spec.yaml"), "no spec");
    });

    s.variant("asks_for_properties", &H::run).prepare([](H&, ws::Setup& setup) {
      const ws_device& device = setup.launch().device();
      cudaDeviceProp all{};
      ws::cuda(cudaGetDeviceProperties(&all, device.ordinal));
      ws::skip_unless(all.warpSize == 32 && unsigned(all.multiProcessorCount) == device.sms &&
                          all.sharedMemPerBlockOptin == device.shared_bytes_per_block,
                      "they are not the device's");
    });

    s.variant("hoards", &H::run).prepare([](H&, ws::Setup&) { has_hoarded = true; });
    s.variant("needs_room", &H::run).prepare([](H&, ws::Setup&) {
      ws::cuda(has_hoarded ? cudaErrorMemoryAllocation : cudaSuccess);
    });
    s.variant("speaks_of_memory", &H::run).prepare([](H&, ws::Setup&) {
      ws::skip_unless(!has_hoarded, "out of memory");
    });
    s.variant("leaks", &H::run).prepare([](H&, ws::Setup& setup) {
      // A fortieth of the largest GPUs' memory; on the emulator, what it takes for a leak.
      const size_t bytes = setup.launch().device().emulator != nullptr ? 300 << 20 : size_t{5} << 30;
      for (void* data = nullptr; leaked_bytes < bytes; leaked_bytes += 16 << 20) ws::cuda(cudaMalloc(&data, 16 << 20));
    });
    s.variant("minds_a_leak", &H::run).prepare([](H&, ws::Setup&) { ws::skip_unless(leaked_bytes == 0, "crowded"); });

    s.variant("shape_needs_setup", &H::run).covers([](const H& h, dim3) { return ws::Shape{.grid = {h.rows}}; });
    s.variant("shape_without_grid", &H::run).covers([](const H&, dim3) { return ws::Shape{ws::Grid{}, 16}; });
    s.variant("clustered", [](H& h, ws::Launch& l) {
       h.run(l.clustered(h.cluster));
     }).knob(s.knob("cluster", &H::cluster));
    s.variant("early",
              [](H& h, ws::Launch& l) {
                l.with(1, 64)(number_wrongly_and_late, h.out.data(), h.n);
                l.with(1, 64).early()(number_early, h.out.data(), h.n, h.waits);
              })
        .own_shape()
        .knob(s.knob("waits", &H::waits));
    s.variant("cooperative", WARPSWEEP_GPU_ONLY(&H::run_cooperative));
    s.variant("raw_cooperative", WARPSWEEP_GPU_ONLY(&H::run_raw_cooperative));
    s.variant("changes_settings", &H::run).prepare(WARPSWEEP_GPU_ONLY(&H::change_settings));
    s.variant("minds_settings", &H::run).prepare(WARPSWEEP_GPU_ONLY(&H::require_plain_settings));
  }

  void setup(ws::Setup& s) {
    rows = 1;
    out = s.output<int>("out", n);
    s.work({.items = n});
    s.expect(out, [](size_t i) { return int(i); });
  }

  static constexpr size_t odd_fetch_bytes = 32;

  void run_cooperative(ws::Launch& launch) const { launch.cooperative()(number_together, out.data(), n); }
  void run_raw_cooperative(ws::Launch& launch) {
    int* data = out.data();
    void* arguments[] = {&data, &n};
    launch.announce(number_together);
    ws::cuda(cudaLaunchCooperativeKernel(number_together, launch.grid, launch.block, arguments, 0, launch.stream));
  }

  void change_settings(ws::Setup& s) const {
    ws::skip_unless(s.launch().device().compute_capability >= 80, "no persisting L2");
    ws::cuda(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, odd_fetch_bytes));
    cudaStreamAttrValue value{};
    value.accessPolicyWindow = {out.data(), out.size_bytes(), 1, cudaAccessPropertyPersisting,
                                cudaAccessPropertyNormal};
    for (cudaStream_t stream : {s.launch().stream, s.launch().side(2).stream})
      ws::cuda(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
  }
  void require_plain_settings(ws::Setup& s) const {
    size_t fetch_bytes = 0;
    ws::cuda(cudaDeviceGetLimit(&fetch_bytes, cudaLimitMaxL2FetchGranularity));
    ws::skip_unless(fetch_bytes != odd_fetch_bytes, "a limit is left changed");
    for (cudaStream_t stream : {s.launch().stream, s.launch().side(2).stream}) {
      cudaStreamAttrValue value{};
      ws::cuda(cudaStreamGetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
      ws::skip_unless(value.accessPolicyWindow.num_bytes == 0, "a window is left set");
    }
  }
};

}  // namespace

WARPSWEEP_PLUGIN(Habits)
