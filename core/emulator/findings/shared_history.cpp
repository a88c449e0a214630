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

SharedHistory::Harmless SharedHistory::excuse(const Touch& earlier, const ThreadAccess& access, bool is_unchanged,
                                              const ClusterOrder& order) {
  const ThreadAccess& other = earlier.access;
  if (is_unchanged && other.kind == AccessKind::store && earlier.time != in_flight) return {NoteKind::same_value};
  if (order.exchange_orders(earlier.time, other.thread, access.thread)) return {NoteKind::shuffle_as_barrier, other.pc};
  Finding finding = race_finding(earlier, access);
  finding.cause = EndCause::shared_race;
  throw finding;  // NOLINT(misc-throw-by-value-catch-by-reference)
}

Finding SharedHistory::race_finding(const Touch& earlier, const ThreadAccess& access) {
  const ThreadAccess& other = earlier.access;
  if (earlier.time == in_flight && access.kind != AccessKind::store) {
    return {fmt::format("{} by thread {} finds an asynchronous copy that nothing has waited for yet; it was started at",
                        access_text(access.kind), access.thread),
            access.pc, other.pc};
  }
  if (other.pc == access.pc && other.kind == AccessKind::store && access.kind == AccessKind::store) {
    return {fmt::format("a race in shared memory: threads {} and {} both write one element; let one thread do it, use "
                        "an atomic, or put a barrier between",
                        other.thread, access.thread),
            access.pc};
  }
  return {fmt::format("a race in shared memory: no {} stands between {} by thread {} here and {} by thread {} at",
                      other.warp() == access.warp() ? "__syncthreads() or __syncwarp()" : "__syncthreads()",
                      access_text(access.kind), access.thread, access_text(other.kind), other.thread),
          access.pc, other.pc};
}

}  // namespace warpsweep::emulator
