#include "device/emulator/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <mutex>

#include "system/host.hpp"

namespace warpsweep::emulator {
namespace {

// About the most that takes seconds, not minutes. A buffer comes with its guard zones.
constexpr uint64_t largest_buffer_mib = 16;
constexpr uint64_t largest_allocation = (largest_buffer_mib + 1) << 20;
constexpr double most_launch_threads = 1 << 24;
// Starting a host thread costs about as much as running this many of a kernel's.
constexpr double threads_worth_a_core = 2048;

// An overrun of a cudaMalloc must not land in its neighbour.
constexpr uint64_t plugin_red_zone = 64 << 10;

[[noreturn]] void skip_as_too_large(const std::string& what) {
  throw CaseEnded(Status::skipped, "too large to emulate: " + what +
                                       "; shrink it with --set AXIS=VALUE, or under `emulator:` in the spec");
}

std::string finding_text(const Finding& finding, const Module& module) {
  const auto place = [&](CodeOffset pc) {
    const SourceLine line = module.line_of(pc);
    return fmt::format("{}:{}", std::filesystem::path(line.file).filename().string(), line.line);
  };
  return place(finding.pc) + ": " + finding.message + (finding.other_pc ? " " + place(*finding.other_pc) : "");
}

Engine& engine_at(void* self) { return *static_cast<Engine*>(self); }

}  // namespace

template <class Body>
bool Engine::keeping_failure(const Body& body) noexcept {
  try {
    if (!failure_) body();
  } catch (...) {
    failure_ = std::current_exception();
  }
  return !failure_;
}

Engine::Engine() {
  services_.size = sizeof services_;
  services_.self = this;
  services_.launch = [](void* self, const ws_emulated_launch* given) -> ws_status {
    ws_emulated_launch launch{};
    std::memcpy(&launch, given, std::min<size_t>(given->size, sizeof launch));
    return engine_at(self).keeping_failure([&] { engine_at(self).launch(launch); }) ? WS_OK : WS_FAILED;
  };
  services_.allocate = [](void* self, uint64_t bytes) {
    Engine& engine = engine_at(self);
    void* data = nullptr;
    engine.keeping_failure([&] {
      Allocation memory = engine.allocate(std::min(bytes, largest_allocation) + plugin_red_zone);
      // cudaMallocHost comes here too, so the host may touch it.
      engine.expose({memory.get(), bytes, MemoryKind::pinned}, "a cudaMalloc of bytes", 1);
      data = memory.get();
      engine.plugin_allocations_[data] = std::move(memory);
    });
    return data;
  };
  services_.release = [](void* self, void* data) { engine_at(self).plugin_allocations_.erase(data); };
  BlockRunner::offer_kernel_services(services_,
                                     [this](const void* pc, uintptr_t address) { check_host_access(pc, address); });
}

void Engine::check_host_access(const void* pc, uintptr_t address) {
  const std::string* label = memory_.device_buffer_at(address);
  if (label == nullptr) return;
  const std::lock_guard lock(host_finding_);
  keeping_failure([&] {
    const Module& module = module_of(pc);
    const std::string message = fmt::format(
        "the host touches {}, which is device memory; use its `initial` values or launch.read(), and start a kernel "
        "with launch(kernel, ...)",
        *label);
    throw CaseEnded(Status::wrong, finding_text({message, module.offset_of(pc), {}}, module));
  });
}

Allocation Engine::allocate(uint64_t bytes) {
  if (bytes > largest_allocation) skip_as_too_large(fmt::format("a buffer is above {} MiB", largest_buffer_mib));
  Allocation memory = allocate_on_host(bytes);
  allocated_bytes_ += bytes;
  const auto unmap = memory.get_deleter();
  return {memory.release(), [this, bytes, unmap](std::byte* data) {
            memory_.remove_within({data, bytes});
            allocated_bytes_ -= bytes;
            unmap(data);
          }};
}

void Engine::rethrow_failure() {
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

const Module& Engine::module_of(const void* function) {
  const auto known = std::ranges::find_if(
      modules_, [&](const Module& module) { return module.holds(reinterpret_cast<uintptr_t>(function)); });
  return known != modules_.end() ? *known : modules_.emplace_back(function);
}

void Engine::launch(const ws_emulated_launch& launch) {
  const double blocks = Dim3{launch.grid[0], launch.grid[1], launch.grid[2]}.volume();
  const double block_threads = Dim3{launch.block[0], launch.block[1], launch.block[2]}.volume();
  if (blocks * block_threads > most_launch_threads) skip_as_too_large("a launch has more than 2^24 threads");
  if (blocks * block_threads == 0 || block_threads > most_block_threads || launch.shared_bytes > most_shared_bytes) {
    throw CaseEnded(Status::failed,
                    "a launch has an empty shape, or more threads or shared memory than a block can have");
  }
  const Module& module = module_of(reinterpret_cast<const void*>(launch.thread));
  const auto cores = static_cast<unsigned>(
      std::min({double(usable_cores()), blocks, 1 + blocks * block_threads / threads_worth_a_core}));
  while (runners_.size() < cores) runners_.emplace_back();

  // Blocks start in order, so one may wait for an earlier one. The lowest block's finding is kept, whichever came
  // first.
  std::atomic<uint64_t> next = 0;
  std::atomic<uint64_t> end = static_cast<uint64_t>(blocks);
  std::mutex reporting;
  std::optional<Finding> first_finding;
  parallel_for(cores, cores, [&](unsigned /*thread*/, uint64_t core) {
    BlockRunner& runner = runners_[core];
    runner.begin_launch(launch, module, memory_, variables_);
    for (uint64_t block = next++; block < end; block = next++) {
      std::optional<Finding> finding = runner.run_block(block, [&] { return block > end; });
      if (!finding) continue;
      const std::lock_guard lock(reporting);
      if (block > end) break;
      end = block;
      first_finding = std::move(finding);
    }
  });
  if (first_finding) throw CaseEnded(Status::wrong, finding_text(*first_finding, module));
  for (unsigned core = 0; core < cores; ++core) add_to_trace(trace_, runners_[core].counts(), module);
}

}  // namespace warpsweep::emulator
