#include "emulator/engine/async_copies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/engine/cluster.hpp"
#include "model/text.hpp"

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

std::string Mbarrier::lack_text() const {
  const auto amount = [](int64_t count, const char* noun) {
    return count < 0 ? counted(static_cast<uint64_t>(-count), noun) + " too many"
                     : counted(static_cast<uint64_t>(count), noun) + " too few";
  };
  if (pending_ == 0 || pending_bytes_ == 0)
    return pending_ != 0 ? amount(pending_, "arrival") : amount(pending_bytes_, "byte");
  return amount(pending_, "arrival") + " and " + amount(pending_bytes_, "byte");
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

// A store's writes were noted when it started. Noting them again here makes them race with whatever came between.
void AsyncCopies::wait_for_bulk_groups(unsigned thread, uint64_t groups_left, bool only_for_reads) {
  ThreadCopies& own = threads_[thread];
  const auto end = std::ranges::find_if(
      own.stores, [&](const BulkStore& store) { return store.group + groups_left >= own.committed_stores; });
  for (auto store = own.stores.begin(); store != end; ++store) {
    if (const auto read = std::exchange(store->read, std::nullopt)) cluster_->memory.land(*read);
    for (const Region& region : only_for_reads ? std::vector<Region>{} : store->changed)
      cluster_->memory.note_changed(cluster_->warps[thread / warp_size], thread % warp_size, store->store, region);
  }
  if (!only_for_reads) own.stores.erase(own.stores.begin(), end);
}

void AsyncCopies::make_barrier(const std::byte* place, int64_t count, const ThreadAccess& init) {
  Mbarrier& barrier = barriers_[place];
  barrier.land_all(*cluster_);
  barrier = Mbarrier(count, {cluster_->order.now(init.warp()), init});
}

Mbarrier& AsyncCopies::barrier_at(const std::byte* place, const ThreadAccess& use) {
  const auto found = barriers_.find(place);
  if (found != barriers_.end()) {
    const auto& [time, init] = found->second.init;
    if (cluster_->order.orders_warps(time, init.warp(), use.warp())) return found->second;
  }
  throw Finding{"an mbarrier is used before it is initialised; its init, or a barrier after that, is missing", use.pc};
}

// A wait for bytes that never come holds up the waits for arrivals.
std::optional<Finding> AsyncCopies::deadlock() const {
  if (failed_waits_.empty()) return {};
  const auto& [barrier, wait] = *std::ranges::min_element(
      failed_waits_, {}, [](const auto& one) { return std::pair(!one.first->awaits_bytes(), one.second.thread); });
  return Finding{fmt::format("{} waits for ever, since this phase of the mbarrier has had {}",
                             cluster_->order.name_of(wait.thread), barrier->lack_text()),
                 wait.pc};
}

void AsyncCopies::end_cluster() {
  for (auto& [thread, own] : threads_) {
    for (const AsyncCopy& copy : own.copies) cluster_->memory.land(copy.place, copy.bytes, thread);
    for (const BulkStore& store : own.stores) {
      if (store.read) cluster_->add_note(NoteKind::exit_before_store, store.store.pc);
    }
    ++own.committed_stores;
    wait_for_bulk_groups(thread, 0, false);
  }
  for (auto& [place, barrier] : barriers_) barrier.land_all(*cluster_);
  threads_.clear();
  barriers_.clear();
  failed_waits_.clear();
}

}  // namespace warpsweep::emulator
