#include "emulator/emulator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/engine/block_queue.hpp"
#include "emulator/ptx_kernels.hpp"
#include "system/limits.hpp"

namespace warpsweep::emulator {
namespace {

// A buffer may have so much for each second that its case has, and always two seconds' worth.
constexpr double buffer_mib_per_second = 8;
// The runner keeps two copies of a buffer, and the race check takes up to eight bytes for each of its bytes.
constexpr uint64_t copies_of_buffer = 16;
// For a few blocks, only filling the buffers takes time.
constexpr uint64_t largest_sampled_mib = 256;
// Unused bytes after each cudaMalloc, so that an overrun does not land in the next allocation.
constexpr uint64_t plugin_red_zone = 64 << 10;

}  // namespace

bool Emulator::keeping_failure(const Action& call) noexcept {
  try {
    if (!failure_) call();
  } catch (const CaseEnded& ended) {
    failure_ = std::current_exception();
    if (failure_listener_) failure_listener_(ended);
  } catch (...) {
    failure_ = std::current_exception();
  }
  return !failure_;
}

Emulator::Emulator() : services_(plugin_services(*this)) {}

void Emulator::require_room_for(uint64_t bytes) const {
  static const uint64_t fitting_mib = free_memory() / copies_of_buffer >> 20;
  const double timely_mib = buffer_mib_per_second * std::max(limits_.case_seconds, 2.0);
  const uint64_t most_mib =
      limits_.samples_blocks ? largest_sampled_mib : static_cast<uint64_t>(std::min(timely_mib, double(fitting_mib)));
  // One MiB more is for the buffer's guard zones.
  if (bytes >> 20 > most_mib) skip_as_too_large(fmt::format("a buffer is above {} MiB", most_mib));
}

Allocation Emulator::allocate(uint64_t bytes) {
  require_room_for(bytes);
  Allocation memory = allocate_in_large_pages(bytes);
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
    Allocation memory = allocate(std::min<uint64_t>(bytes, INT64_MAX) + plugin_red_zone);
    expose({memory.get(), bytes, space}, "the bytes of a cudaMalloc", 1, BufferUse::writable);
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
