// A warp: it runs its lanes, and groups what they did into the requests that a GPU would make.
//
// A lane runs ahead on its own, noting each basic block and access, until it must wait or its notes are full. The warp
// then reads the notes in lockstep: at each step, the lanes in the deepest call and at the lowest address go together.
// Unoptimised code is laid out in source order, so lanes that part at a branch meet again after it.
#pragma once

#include <array>
#include <functional>

#include "device/emulator/counting.hpp"
#include "device/emulator/source/fiber.hpp"

namespace warpsweep::emulator {

struct Step {
  uint64_t position = 0;  // The lowest goes first. Its low half is a CodeOffset.
  uintptr_t address = 0;
  uint32_t bytes = 0;  // 0 for a basic block.
  AccessKind kind = AccessKind::load;
  MemorySpace space = MemorySpace::global;
};

enum class LaneState : uint8_t { runnable, wants_active_mask, at_exchange, at_barrier, done };

struct Lane {
  static constexpr unsigned most_steps = 64;

  Fiber fiber;
  std::byte* stack_top = nullptr;
  std::array<uint32_t, 3> index{};
  uint16_t thread = 0;
  LaneState state = LaneState::done;
  CodeOffset waiting_at = 0;
  uint32_t mask = 0;  // Of an exchange, or the active mask.
  uint64_t offered = 0;
  unsigned steps_noted = 0, steps_read = 0;
  std::array<Step, most_steps> steps{};
};

// What a warp needs of its block.
struct WarpHost {
  std::function<bool(Lane&)> resume;  // False once the block has a finding.
  std::function<void(unsigned warp)> exchanged;
};

class Warp {
 public:
  Warp(unsigned number, Lane* lanes, unsigned count)
      : number_(number), lanes_(lanes), all_(~0U >> (warp_size - count)) {}

  // For a new block, and after a barrier.
  void start();
  void wake();
  // Runs for a while, so that a warp which spins lets the others in. Returns whether it can go on.
  bool run_slice(const WarpHost& host, Counts& counts);

  // Once it cannot go on: a lane that waits for others that will never come, or null.
  [[nodiscard]] const Lane* stranded() const;
  [[nodiscard]] const uint64_t* exchanged() const { return exchanged_.data(); }

 private:
  bool run_lanes(const WarpHost& host);
  void settle(unsigned lane);
  bool complete_exchange();
  [[nodiscard]] uint32_t earliest(uint32_t candidates) const;
  void take_step(uint32_t group, Counts& counts);

  unsigned number_;
  Lane* lanes_;
  uint32_t all_;
  // Masks. A lane with notes left is in the first; any other is in the one for its state, if there is one.
  uint32_t noting_ = 0, runnable_ = 0, exchanging_ = 0, done_ = 0;
  uint32_t idle_ = 0;  // Lanes that have taken no step for `idle_slices_` slices.
  unsigned idle_slices_ = 0;
  std::array<uint64_t, warp_size> positions_{};
  std::array<uint64_t, warp_size> exchanged_{};
};

}  // namespace warpsweep::emulator
