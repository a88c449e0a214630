// Branches, calls and returns, and the hints that do nothing on the emulator.
#include <algorithm>

#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/printing.hpp"

namespace warpsweep::emulator {
namespace {

using Flow = Instruction::Flow;

// The target is a statement's number until the whole function has been decoded.
void decode_branch(Decoder& decoder) {
  decoder.take("uni");
  if (decoder.operand(0).form != Operand::Form::label) decoder.fail("needs a label");
  decoder.emit({}, Flow::branch).target = decoder.operand(0).index;
}

// brx becomes a jump into a table of plain branches, which is emitted right after the jump.
void decode_indexed_branch(Decoder& decoder) {
  decoder.ignore({"idx", "uni"});
  const Slot index = decoder.input(0);
  const std::vector<uint32_t> targets = decoder.statement.targets();
  if (targets.empty()) decoder.fail("needs labels");
  decoder.emit(
      [index, pc = decoder.pc(), count = targets.size()](Warp& warp, LaneMask lanes) {
        for_each_lane(lanes, [&](unsigned lane) {
          const auto chosen = warp.registers.at<uint32_t>(index, lane);
          if (chosen >= count) throw Finding{"a jump past the end of its table", pc};
          warp.jump(lane, pc + 1 + chosen);
        });
      },
      Flow::control);
  for (const uint32_t target : targets) decoder.emit({}, Flow::branch).target = target;
}

std::vector<Routine::FrameVariable> frame_variables(Decoder& decoder, const Operand& list) {
  std::vector<Routine::FrameVariable> variables;
  for (const Operand& part : list.parts) {
    const std::optional<Symbol> symbol = decoder.symbols.find(part);
    if (!symbol || !symbol->in_frame) decoder.refuse();
    variables.push_back(*symbol->in_frame);
  }
  return variables;
}

// call (results), function, (arguments). Either list may be left out.
void decode_call(Decoder& decoder) {
  decoder.take("uni");
  const size_t at = decoder.operand(0).form == Operand::Form::list ? 1 : 0;
  const Operand& function = decoder.operand(at);
  CallStack::Call call{.pc = decoder.pc()};
  if (at > 0) call.results = frame_variables(decoder, decoder.operand(0));
  if (at + 1 < decoder.operand_count()) call.arguments = frame_variables(decoder, decoder.operand(at + 1));
  if (function.name == "vprintf") return emit_printf(decoder, call);
  if (function.name == "__assertfail") return emit_failed_assertion(decoder, call);
  if (!function.is_register() && !decoder.symbols.shared.loaded_module.address_of(function.name))
    throw Unsupported("a call to `" + function.name + "`");
  decoder.emit(
      [call, pointer = decoder.input(at, "b64")](Warp& warp, LaneMask lanes) {
        const std::vector<Routine>& routines = warp.kernel.routines;
        for_each_lane(lanes, [&](unsigned lane) {
          const auto routine = std::ranges::find(routines, warp.registers.get(pointer, lane), &Routine::pointer);
          if (routine >= routines.end() - 1) throw Finding{"a call through a pointer to no device function", call.pc};
          warp.stacks[lane].enter(*routine, call, warp.registers, lane);
          warp.jump(lane, routine->entry);
        });
      },
      Flow::control);
}

void decode_return(Decoder& decoder) {
  decoder.take("uni");
  if (decoder.name() == "exit" || decoder.symbols.is_kernel) {
    decoder.emit([](Warp& warp, LaneMask lanes) { warp.exit(lanes); }, Flow::control);
    return;
  }
  decoder.emit(
      [](Warp& warp, LaneMask lanes) {
        for_each_lane(lanes, [&](unsigned lane) { warp.jump(lane, warp.stacks[lane].leave(warp.registers, lane)); });
      },
      Flow::control);
}

void decode_trap(Decoder& decoder) {
  decoder.emit([pc = decoder.pc()](Warp&, LaneMask) {
    throw Finding{"the kernel stopped itself with a trap, as grid.sync() does unless the launch is cooperative",
                  pc,
                  {},
                  Status::failed};
  });
}

// The kernel that a launch depends on has always ended already, so the wait only tells the race check.
void decode_dependency(Decoder& decoder) {
  if (decoder.take("launch_dependents")) {
    decoder.symbols.shared.kernel.lets_next_start = true;
    return decode_hint(decoder);
  }
  decoder.take("wait");
  decoder.emit([](Warp& warp, LaneMask) { warp.cluster.await_last_kernel(warp.number); });
}

}  // namespace

InstructionTable flow_instructions() {
  return {{"bra", decode_branch},    {"brx", decode_indexed_branch}, {"call", decode_call},
          {"ret", decode_return},    {"exit", decode_return},        {"trap", decode_trap},
          {"nop", decode_hint},      {"nanosleep", decode_hint},     {"griddepcontrol", decode_dependency},
          {"prefetch", decode_hint}, {"prefetchu", decode_hint},     {"applypriority", decode_hint},
          {"discard", decode_hint},  {"createpolicy", decode_hint},  {"pmevent", decode_hint}};
}

}  // namespace warpsweep::emulator
