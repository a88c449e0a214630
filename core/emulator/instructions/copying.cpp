// cp.async, bulk copies and mbarriers.
#include <fmt/format.h>

#include "emulator/instructions/accesses.hpp"

namespace warpsweep::emulator {
namespace {

constexpr unsigned bulk_alignment = 16;

// An operand that names an mbarrier.
struct BarrierOperand {
  Address address;
  CodeOffset pc = 0;

  BarrierOperand(Decoder& decoder, size_t index) : address(decoder.address(index, Space::shared)), pc(decoder.pc()) {}

  // A generic pointer has the same low 32 bits as the shared address, so either works.
  [[nodiscard]] uint32_t address_in(const Warp& warp, unsigned lane) const {
    return static_cast<uint32_t>(warp.registers.get(address.base, lane) + address.offset);
  }
  Mbarrier& in(Warp& warp, unsigned lane) const { return warp.cluster.copies.barrier_at(address_in(warp, lane), pc); }
};

template <class Body>
void emit_for_each_lane(Decoder& decoder, const Body& body) {
  decoder.emit([=](Warp& warp, LaneMask lanes) { for_each_lane(lanes, [&](unsigned lane) { body(warp, lane); }); });
}

struct ThreadCopy {
  Address to, from;
  MemoryAccess store, load;
  Slot limit;  // How many bytes to read, or a predicate that says to read none. Unread bytes become zeros.
  bool is_limit_a_predicate = false;

  void operator()(Warp& warp, LaneMask lanes) const {
    const auto bytes_of = [&](unsigned lane) -> uint64_t {
      const uint64_t given = warp.registers.get(limit, lane);
      return is_limit_a_predicate ? (given != 0 ? 0 : load.bytes) : std::min(given, load.bytes);
    };
    const Lanes<uint64_t> addresses = from.in(warp.registers);
    const LaneMask whole = lanes & lanes_where([&](unsigned lane) { return bytes_of(lane) == load.bytes; });
    const Places sources = warp.cluster.memory.locate(warp, load, addresses, whole);
    const Places targets = warp.cluster.memory.locate(warp, store, to.in(warp.registers), lanes);
    for_each_lane(lanes, [&](unsigned lane) {
      std::memset(targets.of_lane[lane], 0, store.bytes);
      if (const uint64_t bytes = bytes_of(lane); bytes > 0) {
        std::memcpy(
            targets.of_lane[lane],
            has_lane(whole, lane) ? sources.of_lane[lane] : locate_one(warp, load, lane, addresses[lane], bytes),
            bytes);
      }
      warp.cluster.copies.start(warp.thread_of(lane), targets.of_lane[lane], store.bytes);
    });
  }
};

void decode_thread_copy(Decoder& decoder) {
  const size_t operands = decoder.operand_count() - (decoder.statement.has_modifier("L2::cache_hint") ? 1 : 0);
  take_ordering(decoder);
  const auto bytes = static_cast<unsigned>(decoder.operand(2).value);
  if (bytes != 4 && bytes != 8 && bytes != 16) decoder.fail("copies 4, 8 or 16 bytes");
  if (decoder.take_space() != Space::shared || decoder.take_space() != Space::global) decoder.refuse();
  ThreadCopy copy{decoder.address(0, Space::shared), decoder.address(1, Space::global)};
  copy.limit = decoder.input(operands > 3 ? 3 : 2);
  copy.is_limit_a_predicate = operands > 3 && decoder.operand(3).is_register() &&
                              decoder.symbols.function.register_bits[decoder.operand(3).index] == 1;
  copy.store = decoder.access(copy.to, AccessKind::store, bytes, true);
  copy.load = decoder.access(copy.from, AccessKind::load, bytes);
  decoder.emit(copy);
}

// A bulk copy to shared memory signals an mbarrier. A bulk copy to global memory is simply made at once.
void decode_bulk_copy(Decoder& decoder) {
  take_ordering(decoder);
  const Address to = decoder.address(0, decoder.take_space());
  const Address from = decoder.address(1, decoder.take_space());
  const Slot size = decoder.input(2);
  const bool signals = decoder.take("mbarrier::complete_tx::bytes");
  if (signals ? to.space != Space::shared : !decoder.take("bulk_group")) decoder.refuse();
  const auto barrier = signals ? std::optional(BarrierOperand(decoder, 3)) : std::nullopt;
  const MemoryAccess store = decoder.access(to, AccessKind::store, bulk_alignment);
  const MemoryAccess load = decoder.access(from, AccessKind::load, bulk_alignment);
  emit_for_each_lane(decoder, [=](Warp& warp, unsigned lane) {
    const uint64_t bytes = warp.registers.get(size, lane);
    if (bytes % bulk_alignment != 0)
      throw Finding{fmt::format("a bulk copy of {} bytes, which is no multiple of {}", bytes, bulk_alignment), load.pc};
    if (bytes == 0) return;
    const std::byte* source = locate_one(warp, load, lane, from.in(warp.registers)[lane], bytes);
    std::byte* target = locate_one(warp, store, lane, to.in(warp.registers)[lane], bytes);
    std::memmove(target, source, bytes);
    if (!barrier) return;
    warp.cluster.memory.note_in_flight(target, bytes);
    barrier->in(warp, lane).track({target, bytes});
    barrier->in(warp, lane).expect_bytes(-static_cast<int64_t>(bytes));
  });
}

void decode_arrival_after_copies(Decoder& decoder) {
  decoder.ignore({"arrive", "b64"});
  decoder.take_space();
  emit_for_each_lane(decoder,
                     [counts = decoder.take("noinc"), operand = BarrierOperand(decoder, 0)](Warp& warp, unsigned lane) {
                       Mbarrier& barrier = operand.in(warp, lane);
                       warp.cluster.copies.hand_over(warp.thread_of(lane), barrier);
                       if (counts) barrier.arrive(1);
                     });
}

void decode_copy(Decoder& decoder) {
  if (!decoder.take("async") || decoder.take("tensor")) decoder.refuse();
  if (decoder.take("mbarrier")) return decode_arrival_after_copies(decoder);
  const bool is_bulk = decoder.take("bulk");
  const std::string_view action = decoder.take_one_of({"commit_group", "wait_group", "wait_all", "prefetch"});
  if (action.empty()) return is_bulk ? decode_bulk_copy(decoder) : decode_thread_copy(decoder);
  if (is_bulk) {
    decoder.ignore({"read", "L2", "global", "L2::cache_hint"});
    decoder.emit([](Warp&, LaneMask) {});
    return;
  }
  const auto groups_left = action == "wait_group" ? static_cast<uint32_t>(decoder.operand(0).value) : 0;
  emit_for_each_lane(
      decoder, [=, commits = action != "wait_group", waits = action != "commit_group"](Warp& warp, unsigned lane) {
        if (commits) warp.cluster.copies.commit_group(warp.thread_of(lane));
        if (waits) warp.cluster.copies.wait_for_groups(warp.thread_of(lane), groups_left);
      });
}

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

void decode_wait(Decoder& decoder) {
  const bool is_by_parity = decoder.take("parity");
  const BarrierOperand operand(decoder, 1);
  const Slot awaited = decoder.input(2, is_by_parity ? "b32" : "b64");
  emit_for_each_lane(decoder, [=, out = decoder.output(0)](Warp& warp, unsigned lane) {
    Mbarrier& barrier = operand.in(warp, lane);
    const uint64_t phase = warp.registers.get(awaited, lane);
    const bool is_complete = is_by_parity ? (barrier.phase() ^ phase) % 2 == 1 : barrier.phase() != phase;
    warp.registers.set(out, lane, is_complete ? 1 : 0);
    is_complete ? barrier.acquire(warp.cluster, warp.thread_of(lane)) : warp.note_poll(phase, false);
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
  if (action.ends_with("_wait")) return decode_wait(decoder);
  const BarrierOperand operand(decoder, 0);
  const Slot amount = action == "inval" ? decoder.constant(0) : decoder.input(1);
  emit_for_each_lane(decoder,
                     [=, is_init = action == "init", sign = action == "expect_tx" ? 1 : -1](Warp& warp, unsigned lane) {
                       const int64_t given = warp.registers.at<uint32_t>(amount, lane);
                       is_init ? warp.cluster.copies.make_barrier(operand.address_in(warp, lane), given)
                               : operand.in(warp, lane).expect_bytes(sign * given);
                     });
}

}  // namespace

InstructionTable async_instructions() { return {{"cp", decode_copy}, {"mbarrier", decode_mbarrier}}; }

}  // namespace warpsweep::emulator
