#include "device/emulator/source/warp.hpp"

#include <bit>
#include <utility>

namespace warpsweep::emulator {
namespace {

constexpr unsigned steps_in_slice = 4096;
// Lanes held back this long by others of their warp may hold what those are spinning on, so they get a slice.
constexpr unsigned most_idle_slices = 32;

template <class Visit>
void for_each_lane(uint32_t mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<unsigned>(std::countr_zero(mask)));
}

}  // namespace

void Warp::start() {
  done_ = 0;
  wake();
}

void Warp::wake() {
  runnable_ = all_ & ~done_;
  idle_slices_ = 0;
}

// Files a lane that has just stopped running, or had a step read.
void Warp::settle(unsigned lane) {
  Lane& one = lanes_[lane];
  const uint32_t bit = 1U << lane;
  if (one.steps_read < one.steps_noted) {
    positions_[lane] = one.steps[one.steps_read].position;
    noting_ |= bit;
    return;
  }
  noting_ &= ~bit;
  one.steps_read = one.steps_noted = 0;
  if (one.state == LaneState::at_exchange) {
    exchanging_ |= bit;
  } else if (one.state == LaneState::done) {
    done_ |= bit;
  } else if (one.state != LaneState::at_barrier) {
    runnable_ |= bit;
  }
}

bool Warp::run_lanes(const WarpHost& host) {
  bool well = true;
  for_each_lane(std::exchange(runnable_, 0), [&](unsigned lane) {
    lanes_[lane].state = LaneState::runnable;
    well = well && host.resume(lanes_[lane]);
    settle(lane);
  });
  return well;
}

bool Warp::complete_exchange() {
  for (uint32_t waiting = exchanging_; waiting != 0; waiting &= waiting - 1) {
    const uint32_t wanted = lanes_[std::countr_zero(waiting)].mask & all_ & ~done_;
    if ((wanted & ~exchanging_) != 0) continue;
    // A lane that waits with another mask is in another exchange.
    bool agreed = true;
    for_each_lane(wanted, [&](unsigned lane) { agreed = agreed && (lanes_[lane].mask & all_ & ~done_) == wanted; });
    if (!agreed) continue;
    for_each_lane(wanted, [&](unsigned lane) {
      exchanged_[lane] = lanes_[lane].offered;
      lanes_[lane].mask = wanted;
    });
    exchanging_ &= ~wanted;
    runnable_ |= wanted;
    return true;
  }
  return false;
}

uint32_t Warp::earliest(uint32_t candidates) const {
  uint64_t lowest = UINT64_MAX;
  uint32_t group = 0;
  for_each_lane(candidates, [&](unsigned lane) {
    if (positions_[lane] < lowest) {
      lowest = positions_[lane];
      group = 0;
    }
    if (positions_[lane] == lowest) group |= 1U << lane;
  });
  return group;
}

void Warp::take_step(uint32_t group, Counts& counts) {
  const Lane& leader = lanes_[std::countr_zero(group)];
  const Step step = leader.steps[leader.steps_read];
  Request request{step.kind, step.space, 0, step.bytes};
  for_each_lane(group, [&](unsigned lane) {
    Lane& one = lanes_[lane];
    const Step& own = one.steps[one.steps_read];
    // One line can reach both memories, or copy different lengths. The lanes that differ make the next request.
    if (own.space != step.space || own.bytes != step.bytes) return;
    request.lanes |= 1U << lane;
    request.addresses[lane] = own.address;
    ++one.steps_read;
    if (one.state == LaneState::wants_active_mask) one.mask = group;
    settle(lane);
  });
  idle_ &= ~request.lanes;
  if (step.bytes > 0) {
    counts.accesses[{static_cast<CodeOffset>(step.position), step.kind, step.space}] += cost_of(request);
  } else {
    ++counts.basic_blocks;
    counts.basic_block_lanes += static_cast<uint64_t>(std::popcount(group));
  }
}

bool Warp::run_slice(const WarpHost& host, Counts& counts) {
  const uint32_t favoured = idle_slices_ >= most_idle_slices ? idle_ : 0;
  if (favoured != 0 || idle_slices_ == 0) {
    idle_ = all_;
    idle_slices_ = 0;
  }
  for (unsigned i = 0; i < steps_in_slice; ++i) {
    if (!run_lanes(host)) return false;
    if (complete_exchange()) {
      host.exchanged(number_);
    } else if (noting_ != 0) {
      take_step(earliest((noting_ & favoured) != 0 ? noting_ & favoured : noting_), counts);
    } else if (runnable_ == 0) {
      return false;
    }
  }
  idle_slices_ = (idle_ & noting_) != 0 ? idle_slices_ + 1 : 0;
  return true;
}

const Lane* Warp::stranded() const { return exchanging_ != 0 ? &lanes_[std::countr_zero(exchanging_)] : nullptr; }

}  // namespace warpsweep::emulator
