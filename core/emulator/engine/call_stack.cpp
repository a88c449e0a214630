#include "emulator/engine/call_stack.hpp"

#include <algorithm>

namespace warpsweep::emulator {
namespace {

constexpr uint64_t frame_alignment = 64;
constexpr size_t deepest_call = 1024;
constexpr uint64_t most_stack_bytes = 1 << 20;

bool have_same_sizes(const std::vector<Routine::FrameVariable>& a, const std::vector<Routine::FrameVariable>& b) {
  return std::ranges::equal(a, b, {}, &Routine::FrameVariable::bytes, &Routine::FrameVariable::bytes);
}

}  // namespace

void CallStack::begin_thread(const Routine& kernel, Registers& registers, unsigned lane) {
  frames_.clear();
  push({&kernel}, registers, lane);
}

void CallStack::push(Frame frame, Registers& registers, unsigned lane) {
  memory_.resize(frame.start + frame.routine->frame_bytes);
  for (const Routine::FrameVariable& variable : frame.routine->variables)
    registers.set(variable.address, lane, frame.start + variable.offset);
  frames_.push_back(std::move(frame));
}

void CallStack::enter(const Routine& routine, const Call& call, Registers& registers, unsigned lane) {
  if (!have_same_sizes(call.arguments, routine.parameters) || !have_same_sizes(call.results, routine.results))
    throw Finding{"a call does not suit its function's parameters", call.pc};
  if (frames_.size() >= deepest_call || memory_.size() > most_stack_bytes)
    throw Finding{"calls are nested so deep that a GPU's stack would overflow", call.pc};
  const uint64_t caller = frames_.back().start;
  Frame frame{&routine, &call, (memory_.size() / frame_alignment + 1) * frame_alignment};
  if (std::ranges::find(frames_, &routine, &Frame::routine) != frames_.end()) {
    for (const Slot slot : routine.slots) frame.saved.push_back(registers.get(slot, lane));
  }
  push(std::move(frame), registers, lane);
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    std::copy_n(memory_.data() + caller + call.arguments[i].offset, call.arguments[i].bytes,
                memory_.data() + frames_.back().start + routine.parameters[i].offset);
  }
}

CodeOffset CallStack::leave(Registers& registers, unsigned lane) {
  const Frame frame = std::move(frames_.back());
  frames_.pop_back();
  const Frame& caller = frames_.back();
  for (size_t i = 0; i < frame.call->results.size(); ++i) {
    std::copy_n(memory_.data() + frame.start + frame.routine->results[i].offset, frame.call->results[i].bytes,
                memory_.data() + caller.start + frame.call->results[i].offset);
  }
  for (size_t i = 0; i < frame.saved.size(); ++i) registers.set(frame.routine->slots[i], lane, frame.saved[i]);
  memory_.resize(caller.start + caller.routine->frame_bytes);
  return frame.call->pc + 1;
}

}  // namespace warpsweep::emulator
