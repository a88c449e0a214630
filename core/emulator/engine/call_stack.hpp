// One thread's local memory, and the calls that it is in.
#pragma once

#include "emulator/engine/kernel.hpp"

namespace warpsweep::emulator {

// A frame for each call that a thread is in. A local address is an offset into these frames. Each function has one
// fixed set of register slots, so a recursive call saves the slots and its return restores them.
class CallStack {
 public:
  // A call's arguments and results are variables of the caller's frame.
  struct Call {
    CodeOffset pc = 0;
    std::vector<Routine::FrameVariable> arguments{}, results{};
  };

  void begin_thread(const Routine& kernel, Registers& registers, unsigned lane);
  // `call` must outlive the frame. Throws a Finding if the call does not suit the routine, or is nested too deep.
  void enter(const Routine& routine, const Call& call, Registers& registers, unsigned lane);
  // Pops the frame, and returns the instruction after the call.
  CodeOffset leave(Registers& registers, unsigned lane);

  // The host's address for a local address. Null if the bytes are outside the frames.
  [[nodiscard]] std::byte* find(uint64_t address, uint64_t bytes) {
    return bytes <= memory_.size() && address <= memory_.size() - bytes ? memory_.data() + address : nullptr;
  }

 private:
  struct Frame {
    const Routine* routine = nullptr;
    const Call* call = nullptr;
    uint64_t start = 0;
    std::vector<uint64_t> saved{};  // The routine's registers, if an outer call of the same routine is still running.
  };

  void push(Frame frame, Registers& registers, unsigned lane);

  std::vector<std::byte> memory_;
  std::vector<Frame> frames_;
};

}  // namespace warpsweep::emulator
