#include "emulator/findings/cluster_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "emulator/engine/registers.hpp"

namespace warpsweep::emulator {
namespace {

constexpr size_t kinds_of_fenced = 3;

void take_later(ClusterOrder::Knowledge& times, const ClusterOrder::Knowledge& others) {
  if (times.size() < others.size()) times.resize(others.size());
  for (size_t i = 0; i < others.size(); ++i) times[i] = std::max(times[i], others[i]);
}

}  // namespace

void LaneOrder::meet(uint32_t lanes, uint64_t time) {
  if (!known_) known_ = std::make_unique<std::array<Times, warp_size>>();
  Times joined{};
  for_each_lane(lanes, [&](unsigned lane) {
    for (unsigned other = 0; other < warp_size; ++other)
      joined[other] = std::max(joined[other], (*known_)[lane][other]);
    joined[lane] = time;
  });
  for_each_lane(lanes, [&](unsigned lane) { (*known_)[lane] = joined; });
}

ClusterOrder::ClusterOrder(unsigned blocks, unsigned warps_per_block)
    : blocks_(blocks),
      warps_per_block_(warps_per_block),
      clocks_(warps() + blocks * warpgroups_for(warps_per_block)),
      exchanged_at_(warps()),
      known_(warps(), Knowledge(kinds_of_fenced * clocks_.size())),
      covered_(known_.front()),
      covered_at_barrier_(covered_),
      lane_barriers_(warps()),
      lane_exchanges_(warps()) {}

void ClusterOrder::begin_cluster() {
  barrier_of_all();
  cluster_began_ = last_barrier_;
}

void ClusterOrder::barrier_of_all() {
  last_barrier_ = ++latest_time_;
  std::ranges::fill(clocks_, last_barrier_);
  if (std::exchange(has_covered_, false)) covered_at_barrier_ = covered_;
  if (fenced_at_.empty()) return;
  fenced_at_.clear();
  flags_.clear();
}

void ClusterOrder::warp_barrier(unsigned warp, uint32_t lanes, bool is_whole) {
  if (!is_whole) return lane_barriers_[warp].meet(lanes, tick(warp));
  known_[warp][warp] = tick(warp);
}

void ClusterOrder::warp_exchange(unsigned warp, uint32_t lanes, bool is_whole) {
  if (!is_whole) return lane_exchanges_[warp].meet(lanes, tick(warp));
  exchanged_at_[warp] = tick(warp);
}

void ClusterOrder::fence(unsigned thread) {
  std::atomic_thread_fence(std::memory_order_seq_cst);  // For the clusters that run on other host threads.
  fenced_at_[thread] = tick(thread / warp_size);
}

void ClusterOrder::cover(unsigned warp, Fenced fenced) {
  Knowledge& known = known_[warp];
  const size_t first = static_cast<size_t>(fenced) * clocks_.size();
  for (size_t other = 0; other < clocks_.size(); ++other)
    known[first + other] = std::max({known[first + other], known[other], last_barrier_});
  known[first + warp] = tick(warp);
  take_later(covered_, known);
  has_covered_ = true;
}

void ClusterOrder::release(unsigned warp, Knowledge& published) {
  take_later(published, known_[warp]);
  published[warp] = tick(warp);
}

void ClusterOrder::acquire(unsigned warp, const Knowledge& published) { take_later(known_[warp], published); }

void ClusterOrder::touch_flag(const std::byte* place, const ThreadAccess& access) {
  if (fenced_at_.empty()) return;
  const unsigned warp = access.warp();
  if (const auto flag = flags_.find(place); flag != flags_.end() && access.kind != AccessKind::store)
    take_later(known_[warp], flag->second);
  if (const auto fenced = fenced_at_.find(access.thread);
      fenced != fenced_at_.end() && access.kind != AccessKind::load) {
    Knowledge& published = flags_[place];
    take_later(published, known_[warp]);
    published[warp] = std::max(published[warp], fenced->second);
  }
}

uint16_t ClusterOrder::thread_of_products(unsigned warp) const {
  const unsigned warpgroup =
      warp / warps_per_block_ * warpgroups_for(warps_per_block_) + warp % warps_per_block_ / warpgroup_warps;
  return static_cast<uint16_t>((warps() + warpgroup) * warp_size);
}

uint64_t ClusterOrder::end_products(unsigned warp) { return tick(thread_of_products(warp) / warp_size); }

void ClusterOrder::await_products(unsigned warp, uint64_t time) {
  uint64_t& known = known_[warp][thread_of_products(warp) / warp_size];
  known = std::max(known, time + 1);
}

std::string ClusterOrder::name_of(unsigned thread) const {
  const unsigned block_threads = warps_per_block_ * warp_size;
  if (thread / warp_size >= warps()) return "a wgmma";
  return blocks_ == 1 ? fmt::format("thread {}", thread)
                      : fmt::format("thread {} of block {}", thread % block_threads, thread / block_threads);
}

std::string ClusterOrder::name_of(unsigned thread, uint64_t cluster) const {
  return fmt::format("{} of {} {}", name_of(thread), blocks_ == 1 ? "block" : "cluster", cluster);
}

}  // namespace warpsweep::emulator
