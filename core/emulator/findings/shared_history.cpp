#include "emulator/findings/shared_history.hpp"

#include <fmt/format.h>

namespace warpsweep::emulator {

void SharedHistory::put_off(const WarpRead& read, const ClusterOrder& order) {
  constexpr size_t most_put_off = 1 << 14;
  if (!put_off_.empty() && (put_off_.back().first.time < order.last_barrier() || put_off_.size() == most_put_off))
    catch_up(order);
  put_off_.push_back(read);
}

void SharedHistory::catch_up(const ClusterOrder& order) {
  if (put_off_.back().first.time < order.last_barrier()) return put_off_.clear();
  for (const auto& [first, lanes, bytes, offsets] : put_off_) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      if ((lanes >> lane & 1) == 0) continue;
      Touch touch = first;
      touch.access.thread += static_cast<uint16_t>(lane);
      for (uint32_t cell = offsets[lane] >> cell_bits_; cell < (offsets[lane] + bytes) >> cell_bits_; ++cell)
        remember_read(cells_[cell], touch, order);
    }
  }
  put_off_.clear();
}

void SharedHistory::note_in_flight(uint64_t offset, uint64_t bytes) {
  has_copies_ = true;
  for (uint64_t cell = offset >> cell_bits_; cell < (offset + bytes) >> cell_bits_; ++cell)
    cells_[cell].write.time = in_flight;
}

void SharedHistory::land(uint64_t offset, uint64_t bytes, unsigned waiting_thread, const ClusterOrder& order) {
  for (uint64_t cell = offset >> cell_bits_; cell < (offset + bytes) >> cell_bits_; ++cell) {
    Touch& write = cells_[cell].write;
    if (write.time != in_flight) continue;
    write.access.thread = static_cast<uint16_t>(waiting_thread);
    write.time = order.now(write.access.warp());
  }
}

// A copy that cp.async or the copy engine has made needs no proxy fence on any GPU so far.
void SharedHistory::note_async_read(const AsyncRead& read, const ThreadAccess& issue, const Kernel& kernel,
                                    const ClusterOrder& order) {
  has_copies_ = true;
  const Touch mark{in_flight + read.group, {read.thread, AccessKind::load, Strength::plain, issue.pc}};
  for (uint64_t index = read.offset >> cell_bits_; index < (read.offset + read.bytes) >> cell_bits_; ++index) {
    Cell& cell = cells_[index];
    const auto& [time, write] = cell.write;
    const bool is_within_warp = write.warp() == issue.warp() && time < in_flight;
    if (races(cell.write, issue, order) && !(is_within_warp && read.thread != issue.thread))
      excuse(cell.write, issue, false, order);
    if (time >= order.cluster_began() && !kernel.instructions[write.pc].is_async_copy &&
        time >= order.fenced_until(ClusterOrder::Fenced::for_async_proxy, write.warp(), issue.warp())) {
      throw Finding{
          fmt::format("this reads shared memory through the asynchronous proxy, but no fence.proxy.async stands "
                      "between it and a write by {} at",
                      order.name_of(write.thread)),
          issue.pc, write.pc};
    }
    remember_read(cell, mark, order);
  }
}

void SharedHistory::land(const AsyncRead& read, const ClusterOrder& order) {
  for (uint64_t index = read.offset >> cell_bits_; index < (read.offset + read.bytes) >> cell_bits_; ++index) {
    for (Touch* touch : {&cells_[index].read, &cells_[index].other_read}) {
      if (touch->time == in_flight + read.group && touch->access.thread == read.thread)
        touch->time = order.now(touch->access.warp());
    }
  }
}

SharedHistory::Harmless SharedHistory::excuse(const Touch& earlier, const ThreadAccess& access, bool is_unchanged,
                                              const ClusterOrder& order) {
  const ThreadAccess& other = earlier.access;
  if (is_unchanged && other.kind == AccessKind::store && earlier.time < in_flight) return {NoteKind::same_value};
  if (order.exchange_orders(earlier.time, other.thread, access.thread)) return {NoteKind::shuffle_as_barrier, other.pc};
  Finding finding = race_finding(earlier, access, order);
  finding.cause = EndCause::shared_race;
  throw finding;  // NOLINT(misc-throw-by-value-catch-by-reference)
}

Finding SharedHistory::race_finding(const Touch& earlier, const ThreadAccess& access, const ClusterOrder& order) {
  const ThreadAccess& other = earlier.access;
  const std::string own = fmt::format("{} by {}", access_text(access.kind), order.name_of(access.thread));
  if (earlier.time >= in_flight && other.kind == AccessKind::load) {
    return {fmt::format("{} changes shared memory that {} may still be reading, since nothing has waited for it yet; "
                        "it was started at",
                        own, other.warp() < order.warps() ? "a bulk store" : "a wgmma"),
            access.pc, other.pc};
  }
  if (earlier.time >= in_flight && access.kind != AccessKind::store)
    return {own + " finds an asynchronous copy that nothing has waited for yet; it was started at", access.pc,
            other.pc};
  if (other.pc == access.pc && other.kind == AccessKind::store && access.kind == AccessKind::store) {
    return {fmt::format("a race in shared memory: {} and {} both write one element; let one thread do it, use "
                        "an atomic, or put a barrier between",
                        order.name_of(other.thread), order.name_of(access.thread)),
            access.pc};
  }
  const char* barrier = other.warp() == access.warp()                         ? "__syncthreads() or __syncwarp()"
                        : order.are_in_one_block(other.warp(), access.warp()) ? "__syncthreads()"
                                                                              : "barrier";
  return {fmt::format("a race in shared memory: no {} stands between {} here and {} by {} at", barrier, own,
                      access_text(other.kind), order.name_of(other.thread)),
          access.pc, other.pc};
}

}  // namespace warpsweep::emulator
