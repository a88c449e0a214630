#include "gpu/launch_watch.hpp"

#include <thread>

#include "gpu/driver.hpp"
#include "gpu/driver_calls.hpp"
#include "gpu/handles.hpp"
#include "model/text.hpp"

namespace warpsweep::cuda {
namespace {

// A call that makes the host work or wait. A plain copy may or may not wait, by where its memory lies.
struct HostCall {
  std::string_view name, effect;
  bool surely_waits = false;
};
constexpr auto host_calls = std::to_array<HostCall>({{"cuMemAlloc", "allocates memory"},
                                                     {"cuMemAllocPitch", "allocates memory"},
                                                     {"cuMemAllocManaged", "allocates memory"},
                                                     {"cuMemAllocHost", "allocates memory"},
                                                     {"cuMemHostAlloc", "allocates memory"},
                                                     {"cuMemFree", "frees memory", true},
                                                     {"cuMemFreeHost", "frees memory", true},
                                                     {"cuMemcpy", "copies with cudaMemcpy"},
                                                     {"cuMemcpyHtoD", "copies from the host"},
                                                     {"cuMemcpyDtoH", "copies to the host", true},
                                                     {"cuCtxSynchronize", "waits for the GPU", true},
                                                     {"cuStreamSynchronize", "waits for the GPU", true},
                                                     {"cuEventSynchronize", "waits for the GPU", true}});

// A launch may come from any copy of the CUDA runtime, so only the driver API knows its kernel.
ws_kernel facts_of(const DriverLaunch& launch) {
  const auto read = WARPSWEEP_DRIVER(cuFuncGetAttribute, 2020);
  const auto fitting_blocks = WARPSWEEP_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, 6050);
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    read(&value, which, launch.function);
    return static_cast<uint32_t>(value);
  };
  int blocks_per_sm = 0;
  fitting_blocks(&blocks_per_sm, launch.function, static_cast<int>(launch.block.volume()), launch.shared_bytes);
  return {sizeof(ws_kernel),
          WS_HELPER_KERNEL,
          {uint32_t(launch.grid.x), uint32_t(launch.grid.y), uint32_t(launch.grid.z)},
          {uint32_t(launch.block.x), uint32_t(launch.block.y), uint32_t(launch.block.z)},
          attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
          attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + launch.shared_bytes,
          attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
          uint64_t(blocks_per_sm)};
}

class LaunchWatcher final : public DriverListener {
 public:
  LaunchWatcher(Stream main, SeenLaunch& seen) : main_(main), seen_(&seen) {}

  void before(DriverLaunch& launch) override {
    Started& started = started_.emplace_back();
    seen_->kernels.push_back({launch.name, facts_of(launch)});
    if (launch.is_captured) return;
    started.is_on_own_stream = launch.stream != nullptr && launch.stream != main_;
    seen_->uses_main_stream |= launch.stream == main_;
    seen_->uses_default_stream |= launch.stream == nullptr;
    seen_->uses_own_stream |= started.is_on_own_stream;
    // Held back so, a kernel that nothing waits for is still pending when the main stream is done.
    if (started.is_on_own_stream && cudaStreamQuery(launch.stream) == cudaSuccess)
      cudaLaunchHostFunc(
          launch.stream, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(3)); }, nullptr);
    cudaEventRecord(started.start.get(), launch.stream);
  }

  void after(const DriverLaunch& launch, CUresult result) override {
    if (started_.empty()) return;
    SeenKernel& kernel = seen_->kernels.back();
    kernel.was_refused = is_refusal(result);
    if (result == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE || result == CUDA_ERROR_INVALID_CLUSTER_SIZE)
      kernel.exceeded_limit = cudaGetErrorString(static_cast<cudaError_t>(result));
    started_.back().is_timed = result == CUDA_SUCCESS && !launch.is_captured &&
                               cudaEventRecord(started_.back().stop.get(), launch.stream) == cudaSuccess;
  }

  void other_call(std::string_view name) override {
    seen_->copies |= name.starts_with("cuMemcpy");
    seen_->launches_graph |= name == "cuGraphLaunch";
    const auto* call = std::ranges::find(host_calls, name, &HostCall::name);
    if (call == host_calls.end()) return;
    seen_->waits |= call->surely_waits;
    if (!contains(seen_->host_work, call->effect)) seen_->host_work.emplace_back(call->effect);
  }

  // Call as soon as the launch has returned. An event on the main stream also waits for the default stream.
  void note_unjoined() {
    if (!seen_->uses_own_stream) return;
    const OwnedEvent done = make_event(cudaEventDisableTiming);
    check(cudaEventRecord(done.get(), main_));
    check(cudaEventSynchronize(done.get()));
    for (size_t i = 0; i < started_.size(); ++i) {
      seen_->kernels[i].is_unjoined = started_[i].is_on_own_stream && started_[i].is_timed &&
                                      cudaEventQuery(started_[i].stop.get()) == cudaErrorNotReady;
    }
  }

  // Call when the device is idle.
  void note_times() {
    for (size_t i = 0; i < started_.size(); ++i) {
      if (started_[i].is_timed) seen_->kernels[i].cost = seconds_between(started_[i].start, started_[i].stop);
    }
  }

 private:
  struct Started {
    OwnedEvent start = make_event(cudaEventDefault);
    OwnedEvent stop = make_event(cudaEventDefault);
    bool is_timed = false, is_on_own_stream = false;
  };

  Stream main_;
  SeenLaunch* seen_;
  std::vector<Started> started_;  // One for each of the seen kernels.
};

}  // namespace

void watch_launch(Device& device, const Action& launch, SeenLaunch& seen) {
  LaunchWatcher watcher(device.main_stream(), seen);
  device.queue([&] { listen_during(watcher, launch); });
  watcher.note_unjoined();
  device.run([] {});
  watcher.note_times();
}

}  // namespace warpsweep::cuda
