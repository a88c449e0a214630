#include "emulator/engine/cluster.hpp"

#include <algorithm>

namespace warpsweep::emulator {

Cluster::Cluster(RunningLaunch& launch) : launch(launch), memory(*this), barriers(*this), copies(*this) {
  const auto threads = static_cast<unsigned>(launch.shape.block.volume());
  for (unsigned first = 0; first < threads; first += warp_size)
    warps.emplace_back(*this, launch.kernel, first / warp_size,
                       all_lanes >> (warp_size - std::min(warp_size, threads - first)));
}

void Cluster::begin(uint64_t block_number) {
  number = block_number;
  copies.land_all();
  order.begin_cluster();
  memory.begin_cluster();
  barriers.begin_cluster();
  for (Warp& warp : warps) warp.begin_cluster(number);
}

Cluster::State Cluster::run_round() {
  is_waiting_ = false;
  bool has_run = false;
  for (Warp& warp : warps) {
    if (!warp.can_run()) continue;
    warp.run_slice();
    has_run = true;
  }
  if (barriers.have_all_exited()) return State::finished;
  if (has_run) return is_waiting_ ? State::waiting_for_another_block : State::running;
  for (const Warp& warp : warps) {
    if (std::optional<Finding> finding = warp.stranded_lanes()) throw Finding(*std::move(finding));
  }
  throw barriers.deadlock();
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
