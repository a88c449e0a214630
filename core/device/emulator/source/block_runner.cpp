#include "device/emulator/source/block_runner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"

namespace warpsweep::emulator {
namespace {

// How much the compiler reads of the flag that says whether a shared array has been constructed.
#ifdef __aarch64__
constexpr uint64_t guard_bytes = 8;
#else
constexpr uint64_t guard_bytes = 1;
#endif

// Stacks a power of two apart would all begin in one cache set.
constexpr uint64_t stack_spacing = Fiber::stack_bytes + 4096 + 192;
// Room for the emulator's own frames, and for printf's.
constexpr uint64_t most_local_bytes = Fiber::stack_bytes - (32 << 10);
// Below the lowest stack: a frame too large for its stack is entered before it can be refused.
constexpr uint64_t stack_slack = 16 << 20;

// Set while one of this thread's lanes runs. The plugin's host code makes the same calls.
thread_local BlockRunner* running = nullptr;

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

std::array<uint32_t, 3> index_in(uint64_t number, const uint32_t* shape) {
  return {uint32_t(number % shape[0]), uint32_t(number / shape[0] % shape[1]), uint32_t(number / shape[0] / shape[1])};
}

}  // namespace

BlockRunner::BlockRunner()
    : stacks_(allocate_on_host(stack_slack + most_block_threads * stack_spacing)),
      host_{[this](Lane& lane) { return resume(lane); }, [this](unsigned warp) { order_.warp_barrier(warp); }} {}

void BlockRunner::offer_kernel_services(ws_emulator& table, HostAccess host_access) {
  static HostAccess on_host;
  on_host = std::move(host_access);
  table.basic_block = [](const void* pc, const void* frame) {
    if (BlockRunner* runner = running) runner->note(pc, frame, {});
  };
  table.access = [](const void* pc, const void* frame, const void* address, uint64_t bytes, uint32_t kind) {
    if (BlockRunner* runner = running) return runner->access(pc, frame, address_of(address), bytes, kind);
    on_host(pc, address_of(address));
  };
  table.barrier = [](const void* pc, int32_t predicate) {
    BlockRunner& runner = *running;
    runner.lane_->offered = predicate != 0 ? 1 : 0;
    runner.wait(LaneState::at_barrier, pc);
    return runner.barrier_votes_;
  };
  table.exchange = [](const void* pc, uint32_t* mask, uint64_t value) {
    BlockRunner& runner = *running;
    Lane& lane = *runner.lane_;
    if ((*mask >> lane.thread % warp_size & 1) == 0) {
      runner.stop_at({left_out_of_mask_text(lane.thread), runner.module_->offset_of(pc)});
    }
    lane.mask = *mask;
    lane.offered = value;
    runner.wait(LaneState::at_exchange, pc);
    *mask = lane.mask;
    return runner.warps_[lane.thread / warp_size].exchanged();
  };
  table.active_mask = [](const void* pc, const void* frame) {
    BlockRunner& runner = *running;
    runner.note(pc, frame, {});
    runner.wait(LaneState::wants_active_mask, pc);
    return runner.lane_->mask;
  };
  table.fence = [] { running->order_.fence(running->lane_->thread); };
}

void BlockRunner::begin_launch(const ws_emulated_launch& launch, const Module& module, const GlobalMemory& memory,
                               WrittenVariables& variables) {
  launch_ = launch;
  module_ = &module;
  memory_ = &memory;
  variables_ = &variables;
  counts_ = {};
  finding_.reset();
  builtins_.size = sizeof builtins_;
  launch.find_builtins(&builtins_);
  std::copy_n(launch.grid, 3, builtins_.grid_shape);
  std::copy_n(launch.block, 3, builtins_.block_shape);
  thread_storage_ = address_of(module.thread_storage());
  shared_.begin_launch(module, launch.shared_bytes);

  const unsigned threads = launch.block[0] * launch.block[1] * launch.block[2];
  lanes_.resize(threads);
  warps_.clear();
  for (unsigned thread = 0; thread < threads; ++thread) {
    Lane& lane = lanes_[thread];
    lane.thread = static_cast<uint16_t>(thread);
    lane.index = index_in(thread, launch.block);
    lane.steps_noted = lane.steps_read = 0;
    lane.stack_top = stacks_.get() + stack_slack + (thread + 1) * stack_spacing;
    lane.fiber.start(lane.stack_top, run_threads, this);
    if (thread % warp_size == 0) warps_.emplace_back(thread / warp_size, &lane, std::min(warp_size, threads - thread));
  }
}

std::optional<Finding> BlockRunner::run_block(uint64_t block, const std::function<bool()>& abandoned) {
  std::ranges::copy(index_in(block, launch_.grid), builtins_.block_index);
  shared_.begin_block();
  order_.begin_block();
  for (Warp& warp : warps_) warp.start();
  do {
    for (bool busy = true; busy;) {
      busy = false;
      for (Warp& warp : warps_) {
        busy |= warp.run_slice(host_, counts_);
        if (finding_) return finding_;
      }
      if (busy && abandoned()) return {};
    }
  } while (pass_barrier());
  return finding_;
}

bool BlockRunner::resume(Lane& lane) {
  std::ranges::copy(lane.index, builtins_.thread_index);
  lane_ = &lane;
  running = this;
  lane.fiber.resume();
  running = nullptr;
  return !finding_;
}

// With no warp able to go on: whether every thread that has not returned stands at the same barrier.
bool BlockRunner::pass_barrier() {
  for (const Warp& warp : warps_) {
    if (const Lane* lane = warp.stranded()) {
      finding_ = {stranded_text(lane->thread), lane->waiting_at};
      return false;
    }
  }
  const auto first = std::ranges::find(lanes_, LaneState::at_barrier, &Lane::state);
  if (first == lanes_.end()) return false;
  barrier_votes_ = 0;
  for (const Lane& lane : lanes_) {
    if (lane.state == LaneState::done) continue;
    if (lane.waiting_at != first->waiting_at) {
      finding_ = {divergent_barrier_text(first->thread, lane.thread), first->waiting_at, lane.waiting_at};
      return false;
    }
    barrier_votes_ += static_cast<uint32_t>(lane.offered);
  }
  order_.block_barrier();
  for (Warp& warp : warps_) warp.wake();
  return true;
}

void BlockRunner::run_threads(void* self) {
  auto& runner = *static_cast<BlockRunner*>(self);
  for (;;) {
    runner.launch_.thread(runner.launch_.arguments);
    runner.wait(LaneState::done, nullptr);
  }
}

void BlockRunner::wait(LaneState state, const void* pc) {
  lane_->state = state;
  lane_->waiting_at = module_->offset_of(pc);
  lane_->fiber.suspend();
}

// The lane is never resumed, so a bad access never happens.
void BlockRunner::stop_at(Finding finding) {
  finding_ = std::move(finding);
  wait(LaneState::done, nullptr);
}

void BlockRunner::make_room() {
  if (lane_->steps_noted == Lane::most_steps) wait(LaneState::runnable, nullptr);
}

void BlockRunner::note(const void* pc, const void* frame, Step step) {
  make_room();
  const uint64_t depth = address_of(lane_->stack_top) - address_of(frame);
  if (depth > most_local_bytes) {
    stop_at({fmt::format("a thread needs more than the emulator's {} KiB of local memory", most_local_bytes >> 10),
             module_->offset_of(pc),
             {}});
  }
  step.position = (most_local_bytes - depth) << 32 | module_->offset_of(pc);
  lane_->steps[lane_->steps_noted++] = step;
}

// Locals, arguments and built-in variables: on a GPU, these are registers and constants.
bool BlockRunner::is_private(uintptr_t address) const {
  const auto is_in = [&](const void* start, uint64_t bytes) { return address - address_of(start) < bytes; };
  constexpr uint64_t index_bytes = 3 * sizeof(uint32_t);
  return is_in(lane_->stack_top - Fiber::stack_bytes, Fiber::stack_bytes) ||
         is_in(launch_.arguments, launch_.argument_bytes) || is_in(builtins_.thread_index, index_bytes) ||
         is_in(builtins_.block_index, index_bytes) || is_in(builtins_.block_shape, index_bytes) ||
         is_in(builtins_.grid_shape, index_bytes);
}

void BlockRunner::check_global(uintptr_t address, uint64_t bytes, const ThreadAccess& access) {
  if (memory_->find(address, bytes) != nullptr) return;
  stop_at({fmt::format("{} {}", access_text(access.kind), memory_->describe_stray(address, bytes)), access.pc, {}});
}

void BlockRunner::access(const void* pc, const void* frame, uintptr_t address, uint64_t bytes, uint32_t flags) {
  if (is_private(address) || (bytes == guard_bytes && contains(module_->guard_offsets(), address - thread_storage_)))
    return;
  make_room();  // First, so that no other lane runs between the checks and the access.
  const auto kind = static_cast<AccessKind>((flags & WS_ATOMIC) - WS_LOAD);
  const Strength strength = kind == AccessKind::atomic   ? Strength::atomic
                            : (flags & WS_VOLATILE) != 0 ? Strength::volatile_access
                                                         : Strength::plain;
  const ThreadAccess access{lane_->thread, kind, strength, module_->offset_of(pc)};
  const bool uses_value = kind != AccessKind::store && (flags & WS_REPLACES) == 0;
  if (strength != Strength::plain) order_.touch_flag(address, access);
  if (module_->holds(address)) {
    if (kind != AccessKind::load) variables_->note_write(*module_, address);
    return;  // __constant__ and __device__ variables cannot be told apart, so neither counts.
  }

  const bool is_shared = shared_.spans(address);
  if ((flags & WS_ALIGNED) != 0 && (address & (bytes - 1)) != 0)
    stop_at({misaligned_text(kind, bytes, address), access.pc});
  if (!is_shared) {
    check_global(address, bytes, access);
  } else if (std::optional<Finding> finding = shared_.check(address, bytes, access, uses_value, order_)) {
    stop_at(*std::move(finding));
  }
  note(pc, frame,
       {0, address, static_cast<uint32_t>(bytes), kind, is_shared ? MemorySpace::shared : MemorySpace::global});
}

}  // namespace warpsweep::emulator
