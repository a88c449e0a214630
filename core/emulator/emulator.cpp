#include "emulator/emulator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/engine/block_queue.hpp"
#include "emulator/ptx_kernels.hpp"

namespace warpsweep::emulator {
namespace {

// About the largest buffer that is emulated in seconds, not minutes. The extra MiB is for a buffer's guard zones.
constexpr uint64_t largest_buffer_mib = 16;
constexpr uint64_t largest_allocation = (largest_buffer_mib + 1) << 20;
// For a few blocks, only filling the buffers takes time.
constexpr uint64_t largest_sampled_allocation = 257 << 20;

// Unused bytes after each cudaMalloc, so that an overrun does not land in the next allocation.
constexpr uint64_t plugin_red_zone = 64 << 10;

}  // namespace

bool Emulator::keeping_failure(const Action& call) noexcept {
  try {
    if (!failure_) call();
  } catch (...) {
    failure_ = std::current_exception();
  }
  return !failure_;
}

Emulator::Emulator() : services_(plugin_services(*this)) {}

Allocation Emulator::allocate(uint64_t bytes) {
  if (bytes > (limits_.samples_blocks ? largest_sampled_allocation : largest_allocation))
    skip_as_too_large(fmt::format("a buffer is above {} MiB", largest_buffer_mib));
  Allocation memory = allocate_on_host(bytes);
  allocated_bytes_ += bytes;
  const auto unmap = memory.get_deleter();
  return {memory.release(), [this, bytes, unmap](std::byte* data) {
            memory_.remove_within({data, bytes});
            allocated_bytes_ -= bytes;
            unmap(data);
          }};
}

void* Emulator::allocate_for_plugin(uint64_t bytes, MemoryKind space) noexcept {
  void* data = nullptr;
  keeping_failure([&] {
    const Undo lowered = guard_.lower();
    Allocation memory = allocate(std::min(bytes, largest_allocation) + plugin_red_zone);
    expose({memory.get(), bytes, space}, "a cudaMalloc of bytes", 1, BufferUse::writable);
    data = memory.get();
    plugin_allocations_[data] = std::move(memory);
  });
  return data;
}

void Emulator::release_for_plugin(void* data) {
  history().forget();  // A later allocation may get the same address.
  plugin_allocations_.erase(data);
}

// The device is idle before an action and after it, so no earlier access can race with the action's.
void Emulator::run(const Action& action) {
  history().forget();
  try {
    const Undo raised = guard_.raise();
    action();
  } catch (const CaseEnded&) {
    rethrow_failure();
    throw;
  }
  rethrow_failure();
}

void Emulator::run(Kernel& kernel, const PtxLaunch& launch) {
  const Undo lowered = guard_.lower();
  ptx_.run(kernel, launch, limits_, trace_);
}

void Emulator::run(Kernel& kernel, const PtxLaunch& launch, SeenKernel seen) {
  if (seen_ == nullptr) return run(kernel, launch);
  SeenKernel& noted = seen_->kernels.emplace_back(std::move(seen));
  noted.was_refused = noted.facts.blocks_per_sm == 0 || launch.grid.volume() == 0;
  const uint64_t earlier_blocks = trace_.basic_blocks;
  run(kernel, launch);
  noted.cost = static_cast<double>(trace_.basic_blocks - earlier_blocks);
}

LoadedModule& Emulator::module_of(std::string_view text) {
  const auto known = modules_.find(text.data());
  return (known != modules_.end() ? known : modules_.try_emplace(text.data(), std::string(text), "PTX", memory_).first)
      ->second;
}

void Emulator::rethrow_failure() {
  keeping_failure([&] { guard_.require_untouched(); });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace warpsweep::emulator
