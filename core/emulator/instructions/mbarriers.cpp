#include "emulator/instructions/mbarriers.hpp"

#include "emulator/engine/addresses.hpp"

namespace warpsweep::emulator {

BarrierOperand::BarrierOperand(Decoder& decoder, size_t index)
    : address_(decoder.address(index, Space::shared)),
      access_{.pc = decoder.pc(),
              .kind = AccessKind::atomic,
              .bytes = sizeof(uint64_t),
              .is_async_copy = decoder.name() != "mbarrier"} {}

// A generic pointer has the same low 32 bits as the shared address, so either works.
const std::byte* BarrierOperand::place_in(Warp& warp, unsigned lane, std::optional<unsigned> rank) const {
  const auto given = static_cast<uint32_t>(warp.registers.get(address_.base, lane) + address_.offset);
  const uint32_t address = rank ? in_block(given, *rank) : given;
  const std::byte* place = warp.cluster.memory.find_shared(warp, access_, address);
  warp.cluster.memory.note_visit(warp, lane, access_, address);
  return place;
}

ThreadAccess BarrierOperand::use_by(const Warp& warp, unsigned lane) const {
  return {warp.thread_of(lane), access_.kind, Strength::atomic, access_.pc};
}

Mbarrier& BarrierOperand::in(Warp& warp, unsigned lane, std::optional<unsigned> rank) const {
  return warp.cluster.copies.barrier_at(place_in(warp, lane, rank), use_by(warp, lane));
}

void BarrierOperand::initialise(Warp& warp, unsigned lane, int64_t count) const {
  warp.cluster.copies.make_barrier(place_in(warp, lane, {}), count, use_by(warp, lane));
}

void signal_copy(Warp& warp, Mbarrier& barrier, const AsyncCopy& copy, uint64_t counted_bytes) {
  warp.cluster.memory.note_in_flight(copy.place, copy.bytes);
  barrier.track(copy);
  barrier.expect_bytes(-static_cast<int64_t>(counted_bytes));
}

namespace {

// mbarrier.arrive: the result is the current phase, for a later wait to name.
void decode_arrival(Decoder& decoder, bool drops_out) {
  decoder.take("noComplete");
  const bool gives_bytes = decoder.take("expect_tx");
  const BarrierOperand operand(decoder, 1);
  const Slot amount = decoder.operand_count() > 2 ? decoder.input(2) : decoder.constant(1);
  emit_for_each_lane(decoder, [=, out = decoder.output(0, true)](Warp& warp, unsigned lane) {
    Mbarrier& barrier = operand.in(warp, lane);
    const int64_t given = warp.registers.at<uint32_t>(amount, lane);
    warp.registers.set(out, lane, barrier.phase());
    barrier.release(warp.cluster, warp.thread_of(lane));
    if (gives_bytes) barrier.expect_bytes(given);
    barrier.arrive(gives_bytes ? 1 : given, drops_out);
  });
}

void decode_wait(Decoder& decoder, bool means_to_wait) {
  const bool is_by_parity = decoder.take("parity");
  const BarrierOperand operand(decoder, 1);
  const Slot awaited = decoder.input(2, is_by_parity ? "b32" : "b64");
  emit_for_each_lane(decoder, [=, out = decoder.output(0)](Warp& warp, unsigned lane) {
    Mbarrier& barrier = operand.in(warp, lane);
    const uint64_t phase = warp.registers.get(awaited, lane);
    const bool is_complete = is_by_parity ? (barrier.phase() ^ phase) % 2 == 1 : barrier.phase() != phase;
    warp.registers.set(out, lane, is_complete ? 1 : 0);
    if (is_complete) return barrier.acquire(warp.cluster, warp.thread_of(lane));
    warp.note_poll(phase, false);
    if (means_to_wait) warp.cluster.copies.note_failed_wait(barrier, operand.use_by(warp, lane));
  });
}

void decode_mbarrier(Decoder& decoder) {
  take_ordering(decoder);
  decoder.take_space();
  decoder.take("b64");
  const std::string_view action = decoder.take_one_of(
      {"init", "inval", "arrive", "arrive_drop", "test_wait", "try_wait", "expect_tx", "complete_tx"});
  if (action.empty()) decoder.refuse();
  if (action.starts_with("arrive")) return decode_arrival(decoder, action == "arrive_drop");
  if (action.ends_with("_wait")) return decode_wait(decoder, action == "try_wait");
  const BarrierOperand operand(decoder, 0);
  const Slot amount = action == "inval" ? decoder.constant(0) : decoder.input(1);
  emit_for_each_lane(
      decoder, [=, is_init = action == "init", sign = action == "expect_tx" ? 1 : -1](Warp& warp, unsigned lane) {
        const int64_t given = warp.registers.at<uint32_t>(amount, lane);
        is_init ? operand.initialise(warp, lane, given) : operand.in(warp, lane).expect_bytes(sign * given);
      });
}

}  // namespace

InstructionTable mbarrier_instructions() { return {{"mbarrier", decode_mbarrier}}; }

}  // namespace warpsweep::emulator
