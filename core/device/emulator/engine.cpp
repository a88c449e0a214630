#include "device/emulator/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "device/emulator/block_queue.hpp"

namespace warpsweep::emulator {
namespace {

// About the most that takes seconds, not minutes. A buffer comes with its guard zones.
constexpr uint64_t largest_buffer_mib = 16;
constexpr uint64_t largest_allocation = (largest_buffer_mib + 1) << 20;

// An overrun of a cudaMalloc must not land in its neighbour.
constexpr uint64_t plugin_red_zone = 64 << 10;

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
    Engine& engine = engine_at(self);
    return engine.keeping_failure(
               [&] { engine.source_.run(launch, engine.memory_, engine.most_launch_seconds_, engine.trace_); })
               ? WS_OK
               : WS_FAILED;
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
    const Module& module = source_.module_of(pc);
    throw CaseEnded(Status::wrong, module.line_of(module.offset_of(pc)).text() + ": " + host_access_text(*label));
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

}  // namespace warpsweep::emulator
