#include "emulator/engine/barriers.hpp"

#include <fmt/format.h>

#include "emulator/engine/block.hpp"

namespace warpsweep::emulator {

void Barriers::begin_block() {
  barriers_.clear();
  living_warps_ = static_cast<uint32_t>(block_->warps.size());
}

// Compares source lines and not instructions, since nvcc may copy one call into several paths.
void Barriers::require_same_line(const Barrier& barrier, const Arrival& arrival, unsigned thread) const {
  const Arrival& first = barrier.first.value_or(arrival);
  if (first.pc == arrival.pc || !first.is_aligned || !arrival.is_aligned) return;
  const std::vector<SourceLine>& lines = block_->launch.kernel.lines;
  // A line with no column is a line of the PTX itself, not of the source.
  if (lines[first.pc].column == 0 || lines[arrival.pc].column == 0) return;
  if (lines[first.pc].text() != lines[arrival.pc].text())
    throw Finding{divergent_barrier_text(barrier.first_thread, thread), first.pc, arrival.pc};
}

void Barriers::arrive(Warp& warp, const Arrival& arrival) {
  constexpr uint32_t barrier_count = 16;
  if (arrival.barrier >= barrier_count)
    throw Finding{fmt::format("there is no barrier {}: a block has 0 to 15", arrival.barrier), arrival.pc};
  if (arrival.barrier >= barriers_.size()) barriers_.resize(arrival.barrier + 1);
  Barrier& barrier = barriers_[arrival.barrier];
  const unsigned thread = warp.thread_of(first_lane(arrival.lanes));
  if (barrier.first) {
    require_same_line(barrier, arrival, thread);
  } else {
    barrier.first = arrival;
    barrier.first_thread = thread;
  }
  barrier.gathering[warp.number] |= arrival.lanes;
  barrier.threads += static_cast<uint32_t>(std::popcount(arrival.lanes));
  barrier.votes += static_cast<uint32_t>(std::popcount(arrival.votes));
  if (arrival.waits) {
    barrier.waiting[warp.number] |= arrival.lanes;
    warp.suspend(arrival.lanes);
  }
  settle(barrier, warp);
}

void Barriers::note_exit(Warp& warp) {
  if (warp.alive() == 0) --living_warps_;
  for (Barrier& barrier : barriers_) settle(barrier, warp);
}

void Barriers::settle(Barrier& barrier, const Warp& warp) {
  if (!barrier.first) return;
  const uint32_t counted_threads = barrier.first->threads;
  BlockOrder& order = block_->order;
  if (LaneMask& gathered = barrier.gathering[warp.number]; gathered != 0 && (warp.alive() & ~gathered) == 0) {
    gathered = 0;
    ++barrier.warps;
    if (counted_threads > 0) order.release(warp.number, barrier.known);
  }
  if (barrier.warps < (counted_threads > 0 ? (counted_threads + warp_size - 1) / warp_size : living_warps_)) return;
  if (counted_threads == 0) order.block_barrier();
  for (Warp& waiter : block_->warps) {
    if (barrier.waiting[waiter.number] == 0) continue;
    if (counted_threads > 0) order.acquire(waiter.number, barrier.known);
    waiter.wake(barrier.waiting[waiter.number]);
    waiter.barrier_threads = barrier.threads;
    waiter.barrier_votes = barrier.votes;
  }
  barrier = {};
}

Finding Barriers::deadlock() const {
  for (const Barrier& barrier : barriers_) {
    if (barrier.first) {
      return {
          fmt::format("a divergent barrier: thread {} waits here for threads that never come", barrier.first_thread),
          barrier.first->pc};
    }
  }
  return {"no thread of the block can go on"};
}

}  // namespace warpsweep::emulator
