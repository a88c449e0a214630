#include "emulator/engine/warpgroups.hpp"

#include "emulator/engine/cluster.hpp"

namespace warpsweep::emulator {
namespace {

unsigned first_of_warpgroup(const Warp& warp) { return warp.number - warp.number_in_block % warpgroup_warps; }

}  // namespace

Warpgroups::WarpState& Warpgroups::state_of(const Warp& warp) {
  warps_.resize(cluster_->warps.size());
  return warps_[warp.number];
}

uint64_t Warpgroups::open_group(const Warp& warp) { return state_of(warp).committed + 1; }

void Warpgroups::note_read(const Warp& warp, const std::byte* place, uint64_t bytes, CodeOffset pc) {
  Products& products = products_[first_of_warpgroup(warp)];
  const uint64_t group = open_group(warp);
  const size_t unended = group - products.ended_at.size();
  if (products.in_flight.size() < unended) products.in_flight.resize(unended);
  products.in_flight[unended - 1].push_back(
      cluster_->memory.start_async_read(place, bytes, {warp.thread_of(0), AccessKind::load, Strength::plain, pc},
                                        cluster_->order.thread_of_products(warp.number), group));
}

void Warpgroups::wake_block_of(const Warp& warp) {
  for (Warp& other : cluster_->warps) {
    if (other.rank == warp.rank && std::exchange(state_of(other).stuck, std::nullopt)) other.wake(all_lanes);
  }
}

void Warpgroups::commit(const Warp& warp) {
  ++state_of(warp).committed;
  wake_block_of(warp);
}

void Warpgroups::end_group(unsigned warp) {
  Products& products = products_[warp];
  products.ended_at.push_back(cluster_->order.end_products(warp));
  if (products.in_flight.empty()) return;
  for (const SharedHistory::AsyncRead& read : products.in_flight.front()) cluster_->memory.land(read);
  products.in_flight.pop_front();
}

void Warpgroups::wait(Warp& warp, uint64_t groups_left, CodeOffset pc) {
  WarpState& own = state_of(warp);
  if (own.committed <= groups_left) return;
  const uint64_t groups = own.committed - groups_left;
  const unsigned first = first_of_warpgroup(warp);
  for (unsigned other = first; other < first + warpgroup_warps; ++other) {
    if (other < warps_.size() && cluster_->order.are_in_one_block(other, first) && warps_[other].committed >= groups)
      continue;
    own.stuck = {"this waits for a wgmma that not all four warps of its warpgroup make", pc};
    return warp.suspend_and_repeat();
  }
  const std::vector<uint64_t>& ended_at = products_[first].ended_at;
  while (ended_at.size() < groups) end_group(first);
  cluster_->order.await_products(warp.number, ended_at[groups - 1]);
  warp.sums.note_wait(groups);
}

void Warpgroups::set_registers(Warp& warp, uint64_t registers, CodeOffset pc) {
  if (!warp.kernel.first_registers) return;
  WarpState& own = state_of(warp);
  const auto more = static_cast<int64_t>(registers - *warp.kernel.first_registers);
  int64_t lacking = more - own.more_registers;
  for (const Warp& other : cluster_->warps) lacking += other.rank == warp.rank ? state_of(other).more_registers : 0;
  if (lacking > 0 && more > own.more_registers) {
    own.stuck = {"this setmaxnreg waits for registers that no other warp of the block gives up", pc};
    return warp.suspend_and_repeat();
  }
  own.more_registers = more;
  wake_block_of(warp);
}

std::optional<Finding> Warpgroups::deadlock() const {
  const auto stuck = std::ranges::find_if(warps_, [](const WarpState& warp) { return warp.stuck.has_value(); });
  return stuck != warps_.end() ? stuck->stuck : std::nullopt;
}

void Warpgroups::end_cluster() {
  for (const auto& [first, products] : products_) {
    while (!products.in_flight.empty()) end_group(first);
  }
  products_.clear();
  warps_.clear();
}

}  // namespace warpsweep::emulator
