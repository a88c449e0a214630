// What the lanes of a warp tell each other: shuffles, votes, matches and reductions.
#include <algorithm>

#include "emulator/instructions/lanewise.hpp"

namespace warpsweep::emulator {
namespace {

// Takes `.sync`, and returns the member mask, which is the last operand of every *.sync instruction here.
Slot take_members(Decoder& decoder) {
  if (!decoder.take("sync")) decoder.refuse();
  return decoder.input(std::max<size_t>(decoder.operand_count(), 1) - 1);
}

// The two results of the operand `d|p`. The predicate `p` may be left out.
std::pair<Slot, Slot> take_results(Decoder& decoder) {
  const std::vector<Operand> results = decoder.parts(0);
  return {decoder.output(results[0], false), decoder.output(results.size() > 1 ? results[1] : Operand{}, false)};
}

enum class ShuffleMode : uint8_t { up, down, butterfly, index };

// The lane to read, or none if it is outside the segment. Bits 0 to 4 of `limits` give the last lane of a segment (the
// first, for `up`), and bits 8 to 12 are the mask of the lane bits that name a segment.
std::optional<unsigned> shuffle_source(ShuffleMode mode, unsigned lane, uint32_t given, uint32_t limits) {
  const uint32_t segment_bits = limits >> 8 & 31;
  const uint32_t first = lane & segment_bits;
  const uint32_t limit = first | (limits & 31 & ~segment_bits);
  given %= warp_size;
  if (mode == ShuffleMode::up) return lane >= limit + given ? std::optional(lane - given) : std::nullopt;
  const unsigned source = mode == ShuffleMode::down        ? lane + given
                          : mode == ShuffleMode::butterfly ? lane ^ given
                                                           : first | (given & ~segment_bits);
  return source <= limit ? std::optional(source) : std::nullopt;
}

void decode_shuffle(Decoder& decoder) {
  const std::string_view name = decoder.take_one_of({"up", "down", "bfly", "idx"});
  using enum ShuffleMode;
  const ShuffleMode mode = name == "up" ? up : name == "down" ? down : name == "bfly" ? butterfly : index;
  decoder.take("b32");
  const Slot members = take_members(decoder);
  const std::array in{decoder.input(1), decoder.input(2), decoder.input(3)};
  const std::pair<Slot, Slot> out = take_results(decoder);
  decoder
      .emit_collective(members, in[0],
                       [=, pc = decoder.pc()](Warp& warp, LaneMask lanes) {
                         Registers& registers = warp.registers;
                         LaneMask absent = 0;
                         LaneMask passed_on = 0;
                         for_each_lane(lanes, [&](unsigned lane) {
                           const std::optional<unsigned> found = shuffle_source(
                               mode, lane, registers.at<uint32_t>(in[1], lane), registers.at<uint32_t>(in[2], lane));
                           const unsigned source = found.value_or(lane);
                           if (!has_lane(warp.members, source)) absent |= lane_bits[lane];
                           if (has_lane(warp.undefined_offers & warp.members, source)) passed_on |= lane_bits[lane];
                           registers.set(out.first, lane, has_lane(warp.members, source) ? warp.offered[source] : 0);
                           registers.set(out.second, lane, found ? 1 : 0);
                         });
                         warp.undefined.note(out.first, lanes, absent | passed_on,
                                             absent != 0 ? pc : warp.undefined.origin_of(in[0]));
                         warp.undefined.note(out.second, lanes, 0, pc);
                       })
      .spread = Instruction::Spread::by_handler;
}

LaneMask members_that_offer(const Warp& warp, uint64_t value) {
  return warp.members & lanes_where([&](unsigned lane) { return warp.offered[lane] == value; });
}

void decode_vote(Decoder& decoder) {
  const std::string mode(decoder.take_one_of({"all", "any", "uni", "ballot"}));
  decoder.take_type();
  const Slot members = take_members(decoder);
  const Slot vote = decoder.input(1, "pred");
  decoder.emit_collective(members, vote, [mode, out = decoder.output(0)](Warp& warp, LaneMask lanes) {
    const LaneMask ayes = members_that_offer(warp, 1);
    const bool holds = mode == "any" ? ayes != 0 : ayes == warp.members || (mode == "uni" && ayes == 0);
    warp.registers.fill(out, mode == "ballot" ? ayes : holds ? 1 : 0, lanes);
  });
}

void decode_match(Decoder& decoder) {
  const bool needs_all = decoder.take_one_of({"any", "all"}) == "all";
  const Slot members = take_members(decoder);
  const Slot value = decoder.input(decoder.operand(1), decoder.take_type());
  decoder.emit_collective(members, value, [needs_all, out = take_results(decoder)](Warp& warp, LaneMask lanes) {
    for_each_lane(lanes, [&](unsigned lane) {
      const LaneMask same = members_that_offer(warp, warp.offered[lane]);
      warp.registers.set(out.first, lane, needs_all && same != warp.members ? 0 : same);
      warp.registers.set(out.second, lane, same == warp.members ? 1 : 0);
    });
  });
}

void decode_warp_reduction(Decoder& decoder) {
  static const std::map<std::string_view, Int128 (*)(Int128, Int128)> operations{
      {"add", [](Int128 a, Int128 b) { return a + b; }},          {"and", [](Int128 a, Int128 b) { return a & b; }},
      {"min", [](Int128 a, Int128 b) { return std::min(a, b); }}, {"or", [](Int128 a, Int128 b) { return a | b; }},
      {"max", [](Int128 a, Int128 b) { return std::max(a, b); }}, {"xor", [](Int128 a, Int128 b) { return a ^ b; }}};
  const auto operation = std::ranges::find_if(operations, [&](const auto& one) { return decoder.take(one.first); });
  const Type type = decoder.take_type();
  if (operation == operations.end() || type.is_real()) decoder.refuse();
  const Slot members = take_members(decoder);
  const Slot value = decoder.input(1);
  decoder.emit_collective(
      members, value, [type, combine = operation->second, out = decoder.output(0)](Warp& warp, LaneMask lanes) {
        const auto offer = [&](unsigned lane) { return integer_value(warp.offered[lane], 32, type.is_signed()); };
        Int128 result = offer(first_lane(warp.members));
        for_each_lane(warp.members & (warp.members - 1), [&](unsigned lane) { result = combine(result, offer(lane)); });
        warp.registers.fill(out, static_cast<uint64_t>(result), lanes);
      });
}

void decode_election(Decoder& decoder) {
  const Slot members = take_members(decoder);
  decoder.emit_collective(members, members, [out = take_results(decoder)](Warp& warp, LaneMask lanes) {
    const unsigned elected = first_lane(warp.members);
    warp.registers.fill(out.first, elected, lanes);
    for_each_lane(lanes, [&](unsigned lane) { warp.registers.set(out.second, lane, lane == elected ? 1 : 0); });
  });
}

void decode_active_mask(Decoder& decoder) {
  decoder.take("b32");
  decoder.emit([out = decoder.output(0)](Warp& warp, LaneMask lanes) { warp.registers.fill(out, lanes, lanes); });
}

}  // namespace

InstructionTable warp_instructions() {
  return {{"shfl", decode_shuffle},         {"vote", decode_vote},      {"match", decode_match},
          {"redux", decode_warp_reduction}, {"elect", decode_election}, {"activemask", decode_active_mask}};
}

}  // namespace warpsweep::emulator
