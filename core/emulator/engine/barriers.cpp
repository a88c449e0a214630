#include "emulator/engine/barriers.hpp"

#include <fmt/format.h>

#include "emulator/engine/cluster.hpp"

namespace warpsweep::emulator {

void Barriers::begin_cluster() {
  const LaunchShape& shape = cluster_->launch.shape;
  blocks_.resize(living_blocks_ = shape.cluster_blocks());
  for (OfBlock& block : blocks_) {
    block.barriers.clear();
    block.living_warps = shape.block_warps();
  }
  latest_.resize(cluster_->warps.size());
  in_cluster_.clear();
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
  if (const Arrival& sibling = latest_[warp.number];
      barrier.gathering[warp.number_in_block] != 0 && differs_from(sibling)) {
    throw Finding{divergent_barrier_text(warp.thread_in_block(first_lane(sibling.lanes)),
                                         warp.thread_in_block(first_lane(arrival.lanes))),
                  sibling.pc, arrival.pc};
  }
  if (barrier.first && differs_from(*barrier.first))
    cluster_->add_note(NoteKind::two_barriers, barrier.first->pc, arrival.pc);
}

void Barriers::arrive(Warp& warp, const Arrival& arrival) {
  constexpr uint32_t barrier_count = 16;
  if (arrival.barrier >= barrier_count)
    throw Finding{fmt::format("there is no barrier {}: a block has 0 to 15", arrival.barrier), arrival.pc};
  if (arrival.threads % warp_size != 0)
    throw Finding{fmt::format("a barrier for {} threads, which is no multiple of 32", arrival.threads), arrival.pc};
  std::vector<Barrier>& barriers = blocks_[warp.rank].barriers;
  if (arrival.barrier >= barriers.size()) barriers.resize(arrival.barrier + 1);
  Barrier& barrier = barriers[arrival.barrier];
  compare_lines(barrier, warp, arrival);
  latest_[warp.number] = arrival;
  if (!barrier.first) {
    barrier.first = arrival;
    barrier.first_thread = warp.thread_in_block(first_lane(arrival.lanes));
  }
  barrier.gathering[warp.number_in_block] |= arrival.lanes;
  barrier.threads += static_cast<uint32_t>(std::popcount(arrival.lanes));
  barrier.votes += static_cast<uint32_t>(std::popcount(arrival.votes));
  if (arrival.waits) {
    barrier.waiting[warp.number_in_block] |= arrival.lanes;
    warp.suspend(arrival.lanes);
  }
  settle(barrier, warp);
}

void Barriers::arrive_in_cluster(Warp& warp, LaneMask lanes) {
  in_cluster_.resize(cluster_->warps.size());
  in_cluster_[warp.number].arrived |= lanes;
  cluster_->order.release(warp.number, arriving_);
  settle_cluster();
}

void Barriers::wait_in_cluster(Warp& warp, LaneMask lanes, CodeOffset pc) {
  in_cluster_.resize(cluster_->warps.size());
  InCluster& own = in_cluster_[warp.number];
  if ((lanes & own.arrived) == 0) return cluster_->order.acquire(warp.number, arrived_);
  own = {own.arrived, own.waiting | lanes, pc};
  warp.suspend(lanes);
}

void Barriers::settle_cluster() {
  const auto is_awaited = [&](const Warp& warp) { return (warp.alive() & ~in_cluster_[warp.number].arrived) != 0; };
  if (in_cluster_.empty() || std::ranges::any_of(cluster_->warps, is_awaited)) return;
  arrived_ = arriving_;
  for (Warp& warp : cluster_->warps) {
    const LaneMask waiting = std::exchange(in_cluster_[warp.number], {}).waiting;
    if (waiting != 0) cluster_->order.acquire(warp.number, arrived_);
    warp.wake(waiting);
  }
}

void Barriers::note_exit(Warp& warp) {
  OfBlock& block = blocks_[warp.rank];
  if (warp.alive() == 0 && --block.living_warps == 0) {
    --living_blocks_;
    cluster_->memory.require_no_visitor(warp.rank);
  }
  for (Barrier& barrier : block.barriers) settle(barrier, warp);
  settle_cluster();
}

void Barriers::settle(Barrier& barrier, const Warp& warp) {
  if (!barrier.first) return;
  const uint32_t counted_warps = barrier.first->threads / warp_size;
  const bool is_of_all = counted_warps == 0 && blocks_.size() == 1;
  ClusterOrder& order = cluster_->order;
  if (LaneMask& gathered = barrier.gathering[warp.number_in_block]; gathered != 0 && (warp.alive() & ~gathered) == 0) {
    gathered = 0;
    ++barrier.warps;
    if (!is_of_all) order.release(warp.number, barrier.known);
  }
  if (barrier.warps < (counted_warps > 0 ? counted_warps : blocks_[warp.rank].living_warps)) return;
  if (is_of_all) order.barrier_of_all();
  for (Warp& waiter : cluster_->warps) {
    if (waiter.rank != warp.rank || barrier.waiting[waiter.number_in_block] == 0) continue;
    if (!is_of_all) order.acquire(waiter.number, barrier.known);
    waiter.wake(barrier.waiting[waiter.number_in_block]);
    waiter.barrier_threads = barrier.threads;
    waiter.barrier_votes = barrier.votes;
  }
  barrier = {};
}

Finding Barriers::deadlock() const {
  const auto text = [](unsigned thread) {
    return fmt::format("a divergent barrier: thread {} waits here for threads that never come", thread);
  };
  for (const OfBlock& block : blocks_) {
    for (const Barrier& barrier : block.barriers) {
      if (barrier.first) return {text(barrier.first_thread), barrier.first->pc};
    }
  }
  for (size_t warp = 0; warp < in_cluster_.size(); ++warp) {
    if (const InCluster& own = in_cluster_[warp]; own.waiting != 0)
      return {text(cluster_->warps[warp].thread_in_block(first_lane(own.waiting))), own.pc};
  }
  return {"no thread of the block can go on"};
}

}  // namespace warpsweep::emulator
