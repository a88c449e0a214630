// bar and barrier, for a warp, a block or a cluster.
#include "emulator/engine/cluster.hpp"
#include "emulator/instructions/lanewise.hpp"

namespace warpsweep::emulator {
namespace {

// Emits the instruction after the wait, which gives the result of __syncthreads_count(), _and() or _or().
void emit_barrier_result(Decoder& decoder) {
  const std::string_view logic = decoder.take_one_of({"popc", "and", "or"});
  decoder.take_type();
  decoder.emit([logic = std::string(logic), out = decoder.output(0)](Warp& warp, LaneMask lanes) {
    const bool holds = logic == "and" ? warp.barrier_votes == warp.barrier_threads : warp.barrier_votes > 0;
    warp.registers.fill(out, logic == "popc" ? warp.barrier_votes : holds ? 1 : 0, lanes);
  });
}

void decode_cluster_barrier(Decoder& decoder) {
  decoder.ignore({"aligned", "release", "acquire", "relaxed"});
  const bool waits = decoder.take_one_of({"arrive", "wait"}) == "wait";
  decoder.emit(
      [=, pc = decoder.pc()](Warp& warp, LaneMask lanes) {
        Barriers& barriers = warp.cluster.barriers;
        waits ? barriers.wait_in_cluster(warp, lanes, pc) : barriers.arrive_in_cluster(warp, lanes);
      },
      Instruction::Flow::control);
}

void decode_barrier(Decoder& decoder) {
  if (decoder.take("warp")) {
    decoder.take("sync");
    const Slot members = decoder.input(0);
    decoder.emit_collective(members, members, [](Warp& warp, LaneMask) {
      warp.cluster.order.warp_barrier(warp.number, warp.members, (warp.alive() & ~warp.members) == 0);
    });
    return;
  }
  if (decoder.take("cluster")) return decode_cluster_barrier(decoder);
  decoder.take("cta");
  const std::string_view action = decoder.take_one_of({"sync", "arrive", "red"});
  const bool has_votes = action == "red";
  const size_t first = has_votes ? 1 : 0;
  const bool has_count = decoder.operand_count() > 2 * first + 1;
  const Slot number = decoder.input(first);
  const Slot count = has_count ? decoder.input(first + 1) : decoder.constant(0);
  const Slot vote = has_votes ? decoder.input(decoder.operand_count() - 1, "pred") : decoder.constant(0);
  const bool is_aligned = (decoder.take("aligned") || decoder.name() == "bar") && !has_count;
  decoder.emit(
      [=, pc = decoder.pc(), waits = action != "arrive"](Warp& warp, LaneMask lanes) {
        const Registers& registers = warp.registers;
        const unsigned lane = first_lane(lanes);
        warp.cluster.barriers.arrive(
            warp, {pc, registers.at<uint32_t>(number, lane), registers.at<uint32_t>(count, lane), waits, is_aligned,
                   lanes, has_votes ? registers.lanes_with(vote) & lanes : 0});
      },
      Instruction::Flow::control);
  if (has_votes) emit_barrier_result(decoder);
}

}  // namespace

InstructionTable barrier_instructions() { return {{"bar", decode_barrier}, {"barrier", decode_barrier}}; }

}  // namespace warpsweep::emulator
