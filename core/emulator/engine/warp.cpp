#include "emulator/engine/warp.hpp"

#include <algorithm>
#include <utility>

#include "emulator/engine/cluster.hpp"

namespace warpsweep::emulator {
namespace {

// A slice ends after this many backward branches, in whichever loops.
constexpr unsigned trips_in_slice = 256;
// Lanes that have left a loop wait only this many slices for the rest, in case the loop is waiting for them.
constexpr unsigned most_starved_slices = 64;

}  // namespace

Warp::Warp(Cluster& cluster, const Kernel& kernel, unsigned number, LaneMask lanes)
    : cluster(cluster),
      kernel(kernel),
      number(number),
      rank(number / cluster.launch.shape.block_warps()),
      number_in_block(number % cluster.launch.shape.block_warps()),
      registers(kernel.rows),
      present_(lanes) {
  for (const auto& [slot, value] : kernel.constants) registers.fill(slot, value, all_lanes);
  for (const auto& [slot, special] : kernel.special_registers) {
    for (unsigned lane = 0; lane < warp_size && !special.is_of_block; ++lane)
      registers.set(slot, lane, special.value(cluster.launch.shape, thread_in_block(lane)));
  }
}

void Warp::begin_cluster(uint64_t cluster_number) {
  const uint64_t block_number = cluster.launch.shape.block_number(cluster_number, rank);
  for (const auto& [slot, special] : kernel.special_registers) {
    if (special.is_of_block) registers.fill(slot, special.value(cluster.launch.shape, block_number), all_lanes);
  }
  const Routine& routine = kernel.routines.back();
  if (routine.frame_bytes > 0 || kernel.routines.size() > 1)
    for_each_lane(present_, [&](unsigned lane) { stacks[lane].begin_thread(routine, registers, lane); });
  pcs_.fill(routine.entry);
  alive_ = runnable_ = present_;
  held_back_ = 0;
  undefined.forget();
  sums = {};
}

bool Warp::run_slice() {
  is_waiting_ = false;
  trips_left_ = trips_in_slice;
  if ((runnable_ & ~held_back_) == 0) held_back_ = 0;
  const LaneMask held = held_back_;
  while ((runnable_ & ~held) != 0 && run_path(runnable_ & ~held)) {
  }
  if (held_back_ == held) held_back_ = 0;
  return !is_waiting_;
}

void Warp::set_pcs(LaneMask lanes, CodeOffset pc) {
  for (unsigned lane = 0; lane < warp_size; ++lane) pcs_[lane] = has_lane(lanes, lane) ? pc : pcs_[lane];
}

// Runs the earliest lanes until they diverge, wait, or reach other lanes. Returns false at the end of the slice.
bool Warp::run_path(LaneMask candidates) {
  const auto earliest = [&](LaneMask lanes) {
    CodeOffset least = UINT32_MAX;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      least = std::min(least, pcs_[lane] | -static_cast<CodeOffset>(!has_lane(lanes, lane)));
    return least;
  };
  const auto lanes_at = [&](CodeOffset at) {
    return candidates & lanes_where([&](unsigned lane) { return pcs_[lane] == at; });
  };
  CodeOffset pc = pcs_[first_lane(candidates)];
  LaneMask active = lanes_at(pc);
  if (active != candidates) active = lanes_at(pc = earliest(candidates));
  const CodeOffset next_path = active == candidates ? UINT32_MAX : earliest(candidates & ~active);
  const auto active_count = static_cast<unsigned>(std::popcount(active));

  bool goes_on = true;
  while (goes_on && pc < next_path) {
    const Instruction& instruction = kernel.instructions[pc++];
    if (instruction.starts_block) {
      ++basic_blocks;
      basic_block_lanes += active_count;
    }
    LaneMask lanes = active;
    if (instruction.has_guard) {
      lanes &= registers.lanes_with(instruction.guard) ^ (instruction.is_guard_negated ? all_lanes : 0);
      if (lanes == 0) continue;
    }
    if (instruction.flow == Instruction::Flow::next) {
      run_handler(instruction, lanes);
      continue;
    }
    if (instruction.flow == Instruction::Flow::branch) {
      if (instruction.target < pc) goes_on = goes_round_again(lanes);
      if (lanes == active) {
        pc = instruction.target;
        continue;
      }
    }
    set_pcs(active, pc);
    if (instruction.flow == Instruction::Flow::branch) set_pcs(lanes, instruction.target);
    if (instruction.flow == Instruction::Flow::control) run_handler(instruction, lanes);
    if (instruction.flow == Instruction::Flow::collective) join_collective(instruction, pc - 1, lanes);
    return goes_on;
  }
  set_pcs(active, pc);
  return goes_on;
}

void Warp::run_handler(const Instruction& instruction, LaneMask lanes) {
  if (sums.has_any()) [[unlikely]]
    sums.follow(instruction, *this);
  if (undefined.has_any()) [[unlikely]]
    return undefined.run_and_spread(instruction, *this, lanes);
  instruction.run(*this, lanes);
}

bool Warp::goes_round_again(LaneMask active) {
  if (polled_ != 0) {
    is_waiting_ = std::exchange(polled_before_, polled_) == polled_;
    polled_ = 0;
    if (is_waiting_) {
      held_back_ |= active;
      if (std::exchange(has_polled_global_, false)) cluster.note_waiting();
      return false;
    }
  }
  if (--trips_left_ > 0) return true;
  slices_with_starved_lanes_ = runnable_ == active ? 0 : slices_with_starved_lanes_ + 1;
  if (slices_with_starved_lanes_ >= most_starved_slices) held_back_ |= active;
  return false;
}

void Warp::note_poll(uint64_t seen, bool is_global) {
  constexpr uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
  polled_ = (polled_ + seen) * odd_multiplier | 1;
  has_polled_global_ |= is_global;
}

void Warp::exit(LaneMask lanes) {
  alive_ &= ~lanes;
  runnable_ &= ~lanes;
  finish_collectives();
  cluster.barriers.note_exit(*this);
}

void Warp::join_collective(const Instruction& instruction, CodeOffset pc, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    awaited_[lane] = registers.at<uint32_t>(instruction.members, lane);
    if (!has_lane(awaited_[lane], lane)) throw Finding{left_out_of_mask_text(thread_in_block(lane)), pc};
    offered[lane] = registers.get(instruction.offered, lane);
  });
  undefined_offers = (undefined_offers & ~lanes) | (undefined.lanes_in(instruction.offered) & lanes);
  in_collective_ |= lanes;
  suspend(lanes);
  finish_collectives();
}

void Warp::suspend_and_repeat() {
  suspend(members);
  for_each_lane(members, [&](unsigned lane) { --pcs_[lane]; });
}

// Lanes with the same mask and the same kind of call meet even at different instructions, since nvcc may copy one call
// into several paths.
void Warp::finish_collectives() {
  for (LaneMask unseen = in_collective_; unseen != 0;) {
    const LaneMask mask = awaited_[first_lane(unseen)];
    const CodeOffset pc = pcs_[first_lane(unseen)];
    LaneMask group = unseen & lanes_where([&](unsigned lane) { return awaited_[lane] == mask; });
    for_each_lane(group & lanes_where([&](unsigned lane) { return pcs_[lane] != pc; }), [&](unsigned lane) {
      if (kernel.instructions[pcs_[lane] - 1].collective != kernel.instructions[pc - 1].collective)
        group &= ~lane_bits[lane];
    });
    unseen &= ~group;
    if (group != (mask & alive_)) continue;
    members = group;
    in_collective_ &= ~group;
    wake(group);
    cluster.order.warp_exchange(number, group, group == alive_);
    for (LaneMask rest = group; rest != 0;) {
      const CodeOffset after = pcs_[first_lane(rest)];
      const LaneMask lanes = rest & lanes_where([&](unsigned lane) { return pcs_[lane] == after; });
      run_handler(kernel.instructions[after - 1], lanes);
      rest &= ~lanes;
    }
  }
}

std::optional<Finding> Warp::stranded_lanes() const {
  if (in_collective_ == 0) return {};
  const unsigned lane = first_lane(in_collective_);
  return Finding{stranded_text(thread_in_block(lane)), pcs_[lane] - 1};
}

}  // namespace warpsweep::emulator
