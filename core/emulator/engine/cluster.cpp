#include "emulator/engine/cluster.hpp"

#include <algorithm>

namespace warpsweep::emulator {

Cluster::Cluster(RunningLaunch& launch)
    : launch(launch),
      order(launch.shape.cluster_blocks(), launch.shape.block_warps()),
      flags(launch.flags, order),
      memory(*this),
      barriers(*this),
      copies(*this),
      warpgroups(*this) {
  const auto threads = static_cast<unsigned>(launch.shape.block.volume());
  for (unsigned number = 0; number < order.warps(); ++number) {
    const unsigned first = number % launch.shape.block_warps() * warp_size;
    warps.emplace_back(*this, launch.kernel, number, all_lanes >> (warp_size - std::min(warp_size, threads - first)));
  }
}

void Cluster::begin(uint64_t cluster_number) {
  number = cluster_number;
  order.begin_cluster();
  flags.begin_cluster(number);
  memory.begin_cluster();
  barriers.begin_cluster();
  awaited_last_kernel_.clear();
  for (Warp& warp : warps) warp.begin_cluster(number);
}

Cluster::State Cluster::run_round() {
  is_waiting_ = false;
  bool has_run = false, has_worked = false;
  for (Warp& warp : warps) {
    if (!warp.can_run()) continue;
    has_worked |= warp.run_slice();
    has_run = true;
  }
  if (barriers.have_all_exited()) {
    copies.end_cluster();
    warpgroups.end_cluster();
    return State::finished;
  }
  require_progress(has_worked || is_waiting_);
  if (has_run) return is_waiting_ ? State::waiting_for_another_block : State::running;
  for (const Warp& warp : warps) {
    if (std::optional<Finding> finding = warp.stranded_lanes()) throw Finding(*std::move(finding));
  }
  throw warpgroups.deadlock().value_or(barriers.deadlock());
}

// Threads that wait for an mbarrier do so in a loop, and so can always run.
void Cluster::require_progress(bool has_worked) {
  constexpr uint64_t most_idle_rounds = 10'000;
  if (has_worked || std::exchange(idle_since_, order.latest_time()) != order.latest_time()) idle_rounds_ = 0;
  if (++idle_rounds_ == 2) copies.forget_failed_waits();
  if (idle_rounds_ != most_idle_rounds) return;
  if (std::optional<Finding> finding = warpgroups.deadlock()) throw Finding(*std::move(finding));
  if (std::optional<Finding> finding = copies.deadlock()) throw Finding(*std::move(finding));
}

bool Cluster::has_awaited_last_kernel(unsigned warp) const {
  return !launch.starts_early || std::ranges::any_of(awaited_last_kernel_, [&](const auto& wait) {
    return order.orders_warps(wait.second, wait.first, warp);
  });
}

void Cluster::add_note(NoteKind kind, CodeOffset pc, std::optional<CodeOffset> other_pc) {
  if (has_note_[pc]) return;
  has_note_[pc] = true;
  const Finding finding{note_text(kind), pc, other_pc};
  const std::lock_guard lock(launch.noting);
  (kind == NoteKind::unwritten_read ? launch.notes.unwritten_reads : launch.notes.harmless)
      .insert(finding.text([&](CodeOffset at) { return launch.kernel.lines.at(at); }));
}

void Cluster::add_counts_to(Counts& counts) const {
  memory.add_counts_to(counts);
  for (const Warp& warp : warps) {
    counts.basic_blocks += warp.basic_blocks;
    counts.basic_block_lanes += warp.basic_block_lanes;
  }
}

}  // namespace warpsweep::emulator
