#include "emulator/findings/cluster_order.hpp"

#include <algorithm>
#include <atomic>

namespace warpsweep::emulator {
namespace {

void take_later(ClusterOrder::Knowledge& times, const ClusterOrder::Knowledge& others) {
  std::ranges::transform(times, others, times.begin(), [](uint64_t a, uint64_t b) { return std::max(a, b); });
}

}  // namespace

void ClusterOrder::begin_cluster() {
  block_barrier();
  cluster_began_ = last_barrier_;
}

void ClusterOrder::block_barrier() {
  last_barrier_ = ++latest_time_;
  clocks_.fill(last_barrier_);
  if (fenced_at_.empty()) return;
  fenced_at_.clear();
  flags_.clear();
}

void ClusterOrder::fence(unsigned thread) {
  std::atomic_thread_fence(std::memory_order_seq_cst);  // For the blocks that run on other host threads.
  fenced_at_[thread] = clocks_[thread / warp_size] = ++latest_time_;
}

void ClusterOrder::release(unsigned warp, Knowledge& published) {
  warp_barrier(warp);
  take_later(published, known_[warp]);
}

void ClusterOrder::acquire(unsigned warp, const Knowledge& published) { take_later(known_[warp], published); }

void ClusterOrder::touch_flag(uintptr_t address, const ThreadAccess& access) {
  if (fenced_at_.empty()) return;
  const unsigned warp = access.warp();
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

}  // namespace warpsweep::emulator
