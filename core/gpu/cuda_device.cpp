#include "gpu/cuda_device.hpp"

#include <cuda_profiler_api.h>

#include <algorithm>
#include <cstring>

#include "gpu/comparer.hpp"
#include "gpu/cubin.hpp"
#include "gpu/event_timer.hpp"
#include "gpu/kernel_swap.hpp"
#include "gpu/launch_cost.hpp"
#include "gpu/launch_watch.hpp"
#include "gpu/nvml.hpp"
#include "gpu/profiler/counters.hpp"
#include "gpu/profiler/profiler.hpp"
#include "gpu/properties.hpp"
#include "gpu/settings.hpp"
#include "gpu/virtual_memory.hpp"
#include "model/text.hpp"
#include "system/host.hpp"

namespace warpsweep::cuda {
namespace {

// With more threads than this, the link limits a copy, and pinning more memory only delays the start.
constexpr unsigned most_copying_threads = 16;

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(const DeviceChoice& choice)
      : ordinal_(choice.ordinal), timer_kind_(choice.timer), properties_(start_gpu(ordinal_)) {
    if (timer_kind_ == TimerKind::graph) first_node_seconds_ = seconds_per_graph_node(streams_);
    if (choice.is_profiled) start_profiler(ordinal_);
  }

  [[nodiscard]] const DeviceInfo& info() const override { return properties_.info; }
  [[nodiscard]] const DeviceLimits& limits() const override { return properties_.limits; }
  [[nodiscard]] int ordinal() const override { return ordinal_; }
  double peak_link_bandwidth() override { return link_ ? *link_ : link_.emplace(pcie_bandwidth(ordinal_)); }
  EnergyCounter energy_counter() override { return energy_counter_of(ordinal_); }

  Allocation allocate(MemoryKind space, uint64_t bytes) override { return cuda::allocate(space, bytes); }
  Allocation allocate_buffer(MemoryKind space, uint64_t bytes) override {
    Allocation movable = timer_kind_ && space == MemoryKind::device ? placements_.allocate(bytes) : nullptr;
    return movable ? std::move(movable) : allocate(space, bytes);
  }
  FencedMemory allocate_fenced(uint64_t bytes) override { return cuda::allocate_fenced(bytes, ordinal_); }

  // Each thread generates a piece in pinned memory and uploads it, so the whole region never exists on the host.
  void generate(const Region& region, uint64_t element_bytes, const Generator& generator) override {
    if (is_on_host(region)) return generate_on_host(region, element_bytes, generator);
    if (element_bytes > generated_piece_bytes) throw CaseEnded(Status::failed, "an element may be at most 1 MiB");
    for_each_piece(region.size / element_bytes, element_bytes, copying_threads_,
                   [&](unsigned thread, uint64_t first, uint64_t count) {
                     generator(first, count, staging_of(thread));
                     copy_on_any_thread(region.data + first * element_bytes, staging_of(thread), count * element_bytes);
                   });
  }

  void fill(const Region& region, uint8_t byte) override {
    queue_fill(region, byte);
    if (region.space == MemoryKind::pinned) wait();
  }

  // The GPU fills pinned memory too. A fill by the host would stay in the host's caches, and slow a later copy there.
  void queue_fill(const Region& region, uint8_t byte) override {
    if (region.space == MemoryKind::pageable) {
      wait();
      return fill_on_host(region, byte);
    }
    check(cudaMemsetAsync(region.data, byte, region.size, main_stream()));
  }

  void rewrite(const Rewrite& rewrite) override {
    if (is_on_host(region_of(rewrite))) return rewrite_on_host(rewrite);
    check(queue_rewrite(main_stream(), rewrite, info().sms));
  }

  void copy(const Region& to, const std::byte* from) override {
    if (is_on_host(to)) {
      copy_on_host(to, from);
    } else {
      check(cudaMemcpyAsync(to.data, from, to.size, cudaMemcpyDeviceToDevice, main_stream()));
    }
  }

  // The driver would copy a large region out of its own pinned memory on one thread.
  void read(void* to, const Region& from) override {
    if (from.space == MemoryKind::device && from.size > 4 * generated_piece_bytes) {
      return for_each_piece(from.size, 1, copying_threads_, [&](unsigned thread, uint64_t first, uint64_t count) {
        copy_on_any_thread(staging_of(thread), from.data + first, count);
        std::memcpy(static_cast<std::byte*>(to) + first, staging_of(thread), count);
      });
    }
    check(cudaMemcpyAsync(to, from.data, from.size, cudaMemcpyDefault, main_stream()));
    wait();
  }

  std::vector<Difference> compare(const std::vector<Comparison>& comparisons) override {
    comparer_.start(comparisons);
    comparer_.queue(MemoryKind::device);
    std::vector<Difference> differences = comparer_.differences();
    for (size_t i = 0; i < comparisons.size(); ++i) {
      if (comparisons[i].actual.space != MemoryKind::device) differences[i] = compare_on_host(comparisons[i]);
    }
    return differences;
  }

  Undo keep_settings() override {
    return Undo([this, saved = SavedSettings(streams_)] { saved.restore(streams_, first_settings_); });
  }

  // The driver keeps the largest stack that any kernel has needed, for every thread that could run. Those stacks are no
  // leak, so they are not counted as used.
  MemoryUse memory_use() override {
    size_t free = 0, total = 0, stack = 0;
    check(cudaMemGetInfo(&free, &total));
    check(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
    const uint64_t stacks = stack * limits().threads_per_sm * info().sms;
    return {static_cast<int64_t>(total - free) - static_cast<int64_t>(stacks + placements_.held_bytes()),
            static_cast<int64_t>(total)};
  }

  bool has_slowed_graphs() override {
    constexpr double least_slowdown = 1.07;
    return first_node_seconds_ && seconds_per_graph_node(streams_) > least_slowdown * *first_node_seconds_;
  }

  void run(const Action& action) override {
    queue(action);
    check(cudaDeviceSynchronize());
  }
  void queue(const Action& action) override { streams_.enclose(main_stream(), start_.get(), action); }
  void wait() const override { check(cudaStreamSynchronize(main_stream())); }
  [[nodiscard]] Stream main_stream() const override { return streams_.main(); }
  Stream side_stream(uint32_t index) override { return streams_.side(index); }
  void order(Stream earlier, Stream later) override { streams_.order(earlier, later); }

  std::string encode(const TensorMap& map) override { return encode_tensor_map(map); }
  std::unique_ptr<LoadedKernel> load(const DeviceCode& code, const std::string& symbol) override {
    return load_kernel(code.cubin, symbol, *this);
  }
  void watch(const Action& launch, SeenLaunch& seen) override { watch_launch(*this, launch, seen); }

  std::unique_ptr<KernelSwap> swap_kernels(const std::vector<Replacement>& replacements) override {
    return make_kernel_swap(*this, replacements);
  }

  Metrics count(const std::vector<std::string>& further, const Action& action) override {
    wait();
    return read_counters(ordinal_, further, [&] { run(action); });
  }
  ProfiledLaunch profile(Cache cache, const Action& restore, const Action& launch) override {
    EventTimer& cache_keeper = *timer();
    const auto prepare = [&] {
      restore();
      cache_keeper.ready_cache(cache, main_stream());
      wait();
    };
    return profile_launch(ordinal_, info(), prepare, [&] { run(launch); });
  }
  void set_profiling(bool on) override { check(on ? cudaProfilerStart() : cudaProfilerStop()); }
  EventTimer* timer() override {
    return timer_ ? &*timer_ : &timer_.emplace(streams_, first_settings_, placements_, info());
  }
  Tracer* tracer() override { return nullptr; }

 private:
  // For a region on the host, this also waits until the main stream has finished with the region.
  [[nodiscard]] bool is_on_host(const Region& region) const {
    if (region.space != MemoryKind::device) wait();
    return region.space != MemoryKind::device;
  }

  [[nodiscard]] std::byte* staging_of(unsigned thread) const { return staging_.get() + thread * generated_piece_bytes; }
  void copy_on_any_thread(void* to, const void* from, uint64_t bytes) const {
    check(cudaSetDevice(ordinal_));
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, main_stream()));
    wait();
  }

  int ordinal_;
  std::optional<TimerKind> timer_kind_;
  Properties properties_;
  Streams streams_{timer_kind_ && timer_kind_ != TimerKind::graph ? make_quickest_stream() : make_stream()};
  SavedSettings first_settings_{streams_};
  OwnedEvent start_ = make_event(cudaEventDisableTiming);
  unsigned copying_threads_ = std::min(usable_cores(), most_copying_threads);
  Allocation staging_ = cuda::allocate(MemoryKind::pinned, size_t{copying_threads_} * generated_piece_bytes);
  Comparer comparer_{main_stream(), info().sms};
  Placements placements_{ordinal_, main_stream(), info().l2_bytes};
  std::optional<EventTimer> timer_;
  std::optional<double> link_, first_node_seconds_;
};

}  // namespace
}  // namespace warpsweep::cuda

int warpsweep::count_gpus() { return cuda::count_gpus(); }

std::unique_ptr<warpsweep::Device> warpsweep::open_cuda_device(const DeviceChoice& choice) {
  if (const int count = count_gpus(); choice.ordinal >= count) {
    throw NoDevice("there is no GPU " + std::to_string(choice.ordinal) + ": this process sees " +
                   counted(static_cast<uint64_t>(count), "GPU") + ", numbered from 0");
  }
  try {
    return std::make_unique<cuda::CudaDevice>(choice);
  } catch (const CaseEnded& error) {
    throw NoDevice("GPU " + std::to_string(choice.ordinal) + " cannot be used: " + error.what());
  }
}
