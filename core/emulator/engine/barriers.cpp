#include "emulator/engine/barriers.hpp"

#include <fmt/format.h>

#include "emulator/engine/cluster.hpp"

namespace warpsweep::emulator {

void Barriers::begin_cluster() {
  barriers_.clear();
  living_warps_ = static_cast<uint32_t>(cluster_->warps.size());
}

// Compares source lines and not instructions, since nvcc may copy one call into several paths. A GPU counts a barrier's
// arrivals by warp, wherever they come from, so only the lanes of one warp must agree.
void Barriers::compare_lines(const Barrier& barrier, const Warp& warp, const Arrival& arrival) const {
  const auto differs_from = [&](const Arrival& other) {
    const SourceLine& own = cluster_->launch.kernel.lines[arrival.pc];
    const SourceLine& others = cluster_->launch.kernel.lines[other.pc];
    // A line with no column is a line of the PTX itself, not of the source.
    return other.pc != arrival.pc && other.is_aligned && arrival.is_aligned && own.column != 0 && others.column != 0 &&
           own.text() != others.text();
  };
  if (const Arrival& sibling = latest_[warp.number]; barrier.gathering[warp.number] != 0 && differs_from(sibling)) {
    throw Finding{
        divergent_barrier_text(warp.thread_of(first_lane(sibling.lanes)), warp.thread_of(first_lane(arrival.lanes))),
        sibling.pc, arrival.pc};
  }
  if (barrier.first && differs_from(*barrier.first))
    cluster_->add_note(NoteKind::two_barriers, barrier.first->pc, arrival.pc);
}

void Barriers::arrive(Warp& warp, const Arrival& arrival) {
  constexpr uint32_t barrier_count = 16;
  if (arrival.barrier >= barrier_count)
    throw Finding{fmt::format("there is no barrier {}: a block has 0 to 15", arrival.barrier), arrival.pc};
  if (arrival.barrier >= barriers_.size()) barriers_.resize(arrival.barrier + 1);
  Barrier& barrier = barriers_[arrival.barrier];
  compare_lines(barrier, warp, arrival);
  latest_[warp.number] = arrival;
  if (!barrier.first) {
    barrier.first = arrival;
    barrier.first_thread = warp.thread_of(first_lane(arrival.lanes));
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
  ClusterOrder& order = cluster_->order;
  if (LaneMask& gathered = barrier.gathering[warp.number]; gathered != 0 && (warp.alive() & ~gathered) == 0) {
    gathered = 0;
    ++barrier.warps;
    if (counted_threads > 0) order.release(warp.number, barrier.known);
  }
  if (barrier.warps < (counted_threads > 0 ? (counted_threads + warp_size - 1) / warp_size : living_warps_)) return;
  if (counted_threads == 0) order.block_barrier();
  for (Warp& waiter : cluster_->warps) {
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
