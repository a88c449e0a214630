// cp.async: the copies that each thread makes for itself.
#include "emulator/instructions/bulk_copies.hpp"
#include "emulator/instructions/mbarriers.hpp"

namespace warpsweep::emulator {
namespace {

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

void decode_arrival_after_copies(Decoder& decoder) {
  decoder.ignore({"arrive", "b64"});
  decoder.take_space();
  emit_for_each_lane(decoder,
                     [counts = decoder.take("noinc"), operand = BarrierOperand(decoder, 0)](Warp& warp, unsigned lane) {
                       Mbarrier& barrier = operand.in(warp, lane);
                       warp.cluster.copies.hand_over(warp.thread_of(lane), barrier);
                       // CUTLASS hands its zeros for a tile's edge over with its copies, and has no proxy fence.
                       warp.cluster.order.cover(warp.number, ClusterOrder::Fenced::for_async_proxy);
                       if (counts) barrier.arrive(1);
                     });
}

void decode_copy(Decoder& decoder) {
  if (!decoder.take("async")) decoder.refuse();
  if (decoder.take("mbarrier")) return decode_arrival_after_copies(decoder);
  if (decoder.take("bulk")) return decode_bulk_instruction(decoder);
  const std::string_view action = decoder.take_one_of({"commit_group", "wait_group", "wait_all"});
  if (action.empty()) return decode_thread_copy(decoder);
  const auto groups_left = action == "wait_group" ? static_cast<uint32_t>(decoder.operand(0).value) : 0;
  emit_for_each_lane(
      decoder, [=, commits = action != "wait_group", waits = action != "commit_group"](Warp& warp, unsigned lane) {
        if (commits) warp.cluster.copies.commit_group(warp.thread_of(lane));
        if (waits) warp.cluster.copies.wait_for_groups(warp.thread_of(lane), groups_left);
      });
}

}  // namespace

InstructionTable async_instructions() { return {{"cp", decode_copy}}; }

}  // namespace warpsweep::emulator
