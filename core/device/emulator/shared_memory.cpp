#include "device/emulator/shared_memory.hpp"

#include <fmt/format.h>
#include <warpsweep/emulator_abi.h>

#include <algorithm>
#include <atomic>

namespace warpsweep::emulator {
namespace {

constexpr std::byte poison{0xff};
constexpr uint64_t slot_bytes = WS_SHARED_SLOT_BYTES;

unsigned warp_of(const ThreadAccess& access) { return access.thread / warp_size; }

template <class Times>
void take_later(Times& times, const Times& others) {
  std::ranges::transform(times, others, times.begin(), [](uint64_t a, uint64_t b) { return std::max(a, b); });
}

}  // namespace

const char* access_text(AccessKind kind) {
  return std::array{"a read", "a write", "an atomic"}.at(static_cast<size_t>(kind));
}

void SharedMemory::begin_launch(const Module& module, uint64_t dynamic_bytes) {
  variables_.clear();
  variable_in_slot_.clear();
  std::byte* storage = module.thread_storage();
  const std::vector<SharedVariable>& declared = module.shared_variables();
  const uint64_t first = declared.empty() ? 0 : declared.front().offset;
  for (const SharedVariable& one : declared) {
    variable_in_slot_.resize((one.offset - first + one.bytes + slot_bytes - 1) / slot_bytes, variables_.size());
    const Variable& variable = variables_.emplace_back(
        Variable{storage + one.offset, one.is_dynamic ? dynamic_bytes : one.bytes, one.is_dynamic, {}});
    std::fill_n(variable.data, variable.bytes, poison);
  }
  start_ = reinterpret_cast<uintptr_t>(storage) + first;
  span_bytes_ = variable_in_slot_.size() * slot_bytes;
}

void SharedMemory::begin_block() {
  for (const Variable& variable : variables_) std::fill_n(variable.data, variable.history.size(), poison);
  block_barrier();
  block_began_ = last_barrier_;
}

void SharedMemory::block_barrier() {
  last_barrier_ = ++latest_time_;
  clocks_.fill(last_barrier_);
  if (fenced_at_.empty()) return;
  fenced_at_.clear();
  flags_.clear();
}

void SharedMemory::warp_barrier(unsigned warp) { known_[warp][warp] = clocks_[warp] = ++latest_time_; }

void SharedMemory::fence(unsigned thread) {
  std::atomic_thread_fence(std::memory_order_seq_cst);  // For blocks on other host threads.
  fenced_at_[thread] = clocks_[thread / warp_size] = ++latest_time_;
}

void SharedMemory::touch_flag(uintptr_t address, const ThreadAccess& access) {
  if (fenced_at_.empty()) return;
  const unsigned warp = warp_of(access);
  if (const auto flag = flags_.find(address); flag != flags_.end() && access.kind != AccessKind::store) {
    take_later(known_[warp], flag->second);
  }
  if (const auto fenced = fenced_at_.find(access.thread);
      fenced != fenced_at_.end() && access.kind != AccessKind::load) {
    Knowledge& published = flags_[address];
    take_later(published, known_[warp]);
    published[warp] = std::max(published[warp], fenced->second);
  }
}

bool SharedMemory::races(const Touch& earlier, const ThreadAccess& access) const {
  const ThreadAccess& other = earlier.access;
  if (earlier.time < last_barrier_ || other.thread == access.thread) return false;
  if (earlier.time < known_[warp_of(access)][warp_of(other)]) return false;
  // Volatile makes a flag between warps. Within one, it is the idiom that counted on lockstep, which ended with Volta.
  const auto is_flag = [](const ThreadAccess& one) { return one.kind == AccessKind::atomic || one.is_volatile; };
  const bool counts_on_lockstep = other.is_volatile && access.is_volatile && warp_of(other) == warp_of(access);
  return !is_flag(other) || !is_flag(access) || counts_on_lockstep;
}

const SharedMemory::Touch* SharedMemory::rival(const History& history, const ThreadAccess& access) const {
  if (races(history.write, access)) return &history.write;
  if (access.kind == AccessKind::load) return nullptr;
  if (races(history.read, access)) return &history.read;
  return races(history.other_read, access) ? &history.other_read : nullptr;
}

void SharedMemory::remember(History& history, const ThreadAccess& access) const {
  const Touch now{clocks_[warp_of(access)], access};
  if (access.kind != AccessKind::load) {
    history.write = now;
    return;
  }
  // A reader in another warp is worth more than one in this: fewer things order it.
  const ThreadAccess& last = history.read.access;
  if (last.thread != access.thread && (history.other_read.time < last_barrier_ || warp_of(last) != warp_of(access))) {
    history.other_read = history.read;
  }
  history.read = now;
}

std::optional<Finding> SharedMemory::check(uintptr_t address, uint64_t bytes, const ThreadAccess& access) {
  Variable& variable = variables_[variable_in_slot_[(address - start_) / slot_bytes]];
  const uint64_t offset = address - reinterpret_cast<uintptr_t>(variable.data);
  if (offset > variable.bytes || bytes > variable.bytes - offset) {
    // A negative index lands at the far end of the slot before.
    const uint64_t to_next_slot = slot_bytes - (address - start_) % slot_bytes;
    if (to_next_slot <= 4096)
      return Finding{
          fmt::format("{} {} bytes before the start of a shared array", access_text(access.kind), to_next_slot),
          access.pc,
          {}};
    return Finding{
        fmt::format("{} past the end of {}, at byte {} of {}", access_text(access.kind),
                    variable.is_dynamic ? "the dynamic shared memory" : "a shared array", offset, variable.bytes),
        access.pc,
        {}};
  }
  variable.history.resize(variable.bytes);
  // Only the first byte counts, since a struct's padding is never written. The poison rules out a store that was not
  // reported.
  if (access.uses_value && variable.history[offset].write.time < block_began_ && variable.data[offset] == poison) {
    return Finding{
        fmt::format(
            "{} by thread {} finds shared memory that nothing has written yet; a store or a __syncthreads() is missing",
            access_text(access.kind), access.thread),
        access.pc,
        {}};
  }
  for (uint64_t byte = offset; byte < offset + bytes; ++byte) {
    if (const Touch* earlier = rival(variable.history[byte], access)) {
      const ThreadAccess& other = earlier->access;
      if (other.pc == access.pc && other.kind == AccessKind::store && access.kind == AccessKind::store) {
        return Finding{fmt::format("a race in shared memory: threads {} and {} both write one element; let one thread "
                                   "do it, use an atomic, or put a barrier between",
                                   other.thread, access.thread),
                       access.pc,
                       {}};
      }
      return Finding{
          fmt::format("a race in shared memory: no {} stands between {} by thread {} here and {} by thread {} at",
                      warp_of(other) == warp_of(access) ? "__syncthreads() or __syncwarp()" : "__syncthreads()",
                      access_text(access.kind), access.thread, access_text(other.kind), other.thread),
          access.pc, other.pc};
    }
    remember(variable.history[byte], access);
  }
  return {};
}

}  // namespace warpsweep::emulator
