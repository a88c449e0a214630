#include "emulator/engine/async_copies.hpp"

#include <algorithm>

#include "emulator/engine/cluster.hpp"

namespace warpsweep::emulator {

void Mbarrier::arrive(int64_t count, bool drops_out) {
  if (drops_out) expected_ -= count;
  pending_ -= count;
  complete_if_ready();
}

void Mbarrier::expect_bytes(int64_t bytes) {
  pending_bytes_ += bytes;
  complete_if_ready();
}

void Mbarrier::complete_if_ready() {
  if (pending_ != 0 || pending_bytes_ != 0) return;
  ++phase_;
  pending_ = expected_;
  completed_ = released_;
  completed_copies_.insert(completed_copies_.end(), copies_.begin(), copies_.end());
  copies_.clear();
}

void Mbarrier::release(Cluster& cluster, unsigned thread) { cluster.order.release(thread / warp_size, released_); }

// Completed copies count as writes by the first thread to see the phase complete, which releases them to other threads.
void Mbarrier::acquire(Cluster& cluster, unsigned thread) {
  if (!completed_copies_.empty()) {
    for (const AsyncCopy& copy : completed_copies_) cluster.memory.land(copy.place, copy.bytes, thread);
    completed_copies_.clear();
    cluster.order.release(thread / warp_size, completed_);
    release(cluster, thread);
  }
  cluster.order.acquire(thread / warp_size, completed_);
}

void Mbarrier::land_all(Cluster& cluster) {
  for (const std::vector<AsyncCopy>* copies : {&copies_, &completed_copies_}) {
    for (const AsyncCopy& copy : *copies) cluster.memory.land(copy.place, copy.bytes, 0);
  }
}

void AsyncCopies::start(unsigned thread, const std::byte* place, uint64_t bytes) {
  ThreadCopies& own = threads_[thread];
  own.copies.push_back({place, bytes, own.committed});
  cluster_->memory.note_in_flight(place, bytes);
}

void AsyncCopies::wait_for_groups(unsigned thread, uint64_t groups_left) {
  ThreadCopies& own = threads_[thread];
  const auto end = std::ranges::find_if(
      own.copies, [&](const AsyncCopy& copy) { return copy.group + groups_left >= own.committed; });
  for (auto copy = own.copies.begin(); copy != end; ++copy) cluster_->memory.land(copy->place, copy->bytes, thread);
  own.handed_over -= std::min(own.handed_over, static_cast<size_t>(end - own.copies.begin()));
  own.copies.erase(own.copies.begin(), end);
}

void AsyncCopies::hand_over(unsigned thread, Mbarrier& barrier) {
  ThreadCopies& own = threads_[thread];
  for (; own.handed_over < own.copies.size(); ++own.handed_over) barrier.track(own.copies[own.handed_over]);
}

void AsyncCopies::make_barrier(uint32_t address, int64_t count) {
  Mbarrier& barrier = barriers_[address];
  barrier.land_all(*cluster_);
  barrier = Mbarrier(count);
}

Mbarrier& AsyncCopies::barrier_at(uint32_t address, CodeOffset pc) {
  const auto found = barriers_.find(address);
  if (found != barriers_.end()) return found->second;
  throw Finding{"an mbarrier is used before it is initialised; its init, or a __syncthreads() after that, is missing",
                pc};
}

void AsyncCopies::land_all() {
  for (const auto& [thread, own] : threads_) {
    for (const AsyncCopy& copy : own.copies) cluster_->memory.land(copy.place, copy.bytes, thread);
  }
  for (auto& [address, barrier] : barriers_) barrier.land_all(*cluster_);
  threads_.clear();
  barriers_.clear();
}

}  // namespace warpsweep::emulator
