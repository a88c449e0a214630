// atom and red, and fences.
#include "emulator/instructions/atomics.hpp"

#include <algorithm>

#include "emulator/instructions/accesses.hpp"
#include "emulator/instructions/real_formats.hpp"

namespace warpsweep::emulator {
namespace {

Update real_update(Decoder& decoder, const Type& type, std::string_view name) {
  if (name != "add" && (type.element_bits() != 16 || (name != "min" && name != "max"))) decoder.refuse();
  if (type.name == "f64")
    return
        [](uint64_t old, uint64_t b, uint64_t, bool) { return to_word(from_word<double>(old) + from_word<double>(b)); };
  if (type.name == "f32") {
    // PTX says that subnormals are kept only in shared memory.
    return [](uint64_t old, uint64_t b, uint64_t, bool is_global) {
      const auto flush = [&](float value) { return is_global ? flushed(value) : value; };
      const auto value = [&](uint64_t bits) { return flush(from_word<float>(static_cast<uint32_t>(bits))); };
      return to_word(with_gpu_nan(flush(value(old) + value(b))));
    };
  }
  decoder.take("noftz");
  return [type, format = format_of(decoder, type), is_sum = name == "add", is_max = name == "max"](
             uint64_t old, uint64_t b, uint64_t, bool) {
    uint64_t result = 0;
    for (unsigned shift = 0; shift < type.bits; shift += 16) {
      const double x = real_from_bits(format, old >> shift);
      const double y = real_from_bits(format, b >> shift);
      result |= uint64_t{real_to_bits(format, is_sum ? x + y : is_max ? std::fmax(x, y) : std::fmin(x, y))} << shift;
    }
    return result;
  };
}

}  // namespace

std::string_view take_operation(Decoder& decoder) {
  return decoder.take_one_of({"add", "and", "or", "xor", "exch", "cas", "inc", "dec", "min", "max"});
}

Update update_for(Decoder& decoder, std::string_view name, const Type& type) {
  if (type.is_real()) return real_update(decoder, type, name);
  const auto of_two = [](auto function) -> Update {
    return [=](uint64_t old, uint64_t b, uint64_t, bool) { return function(old, b); };
  };
  const auto value = [type](uint64_t bits) { return integer_value(bits, type.bits, type.is_signed()); };
  if (name == "add") return of_two(std::plus<>());
  if (name == "and") return of_two(std::bit_and<>());
  if (name == "or") return of_two(std::bit_or<>());
  if (name == "xor") return of_two(std::bit_xor<>());
  if (name == "exch") return of_two([](uint64_t, uint64_t b) { return b; });
  if (name == "inc") return of_two([](uint64_t old, uint64_t b) { return old >= b ? 0 : old + 1; });
  if (name == "dec") return of_two([](uint64_t old, uint64_t b) { return old == 0 || old > b ? b : old - 1; });
  if (name == "min") return of_two([=](uint64_t old, uint64_t b) { return value(b) < value(old) ? b : old; });
  if (name == "max") return of_two([=](uint64_t old, uint64_t b) { return value(b) > value(old) ? b : old; });
  if (name != "cas") decoder.refuse();
  return [=](uint64_t old, uint64_t b, uint64_t c, bool) { return value(old) == value(b) ? c : old; };
}

namespace {

struct AtomicAccess {
  Address address;
  Update update;
  std::vector<Slot> operands{}, results{};  // A slot for each element. `red` has no results.
  Slot replacement{};
  MemoryAccess access{};
  std::optional<Scope> fence{};
  bool acquires = false;  // A thread learns nothing from a result that it never looks at.

  void operator()(Warp& warp, LaneMask lanes) const {
    Registers& registers = warp.registers;
    if (fence) warp.cluster.memory.fence(warp, lanes, *fence);
    const Places places = warp.cluster.memory.locate(warp, access, address.in(registers), lanes);
    const auto lock = lock_if_strong(warp, access, places);
    const uint64_t bytes = access.bytes / operands.size();
    for_each_lane(lanes, [&](unsigned lane) {
      for (size_t i = 0; i < operands.size(); ++i) {
        std::byte* place = places.of_lane[lane] + i * bytes;
        const uint64_t old = read_bytes(place, bytes);
        const uint64_t updated = update(old, registers.get(operands[i], lane), registers.get(replacement, lane),
                                        has_lane(places.global, lane));
        std::memcpy(place, &updated, bytes);
        if (!results.empty()) registers.set(results[i], lane, old);
      }
    });
    if (!results.empty()) note_poll(warp, access, places, lanes);
    warp.cluster.memory.pass_flags(warp, access, places, lanes, acquires);
  }
};

void decode_atomic(Decoder& decoder) {
  const size_t first = decoder.name() == "atom" ? 1 : 0;
  const Type type = decoder.take_type();
  if (type.bits < 16) decoder.refuse();
  AtomicAccess atomic{decoder.address(first, decoder.take_space()), update_for(decoder, take_operation(decoder), type)};
  for (const Operand& part : decoder.parts(first + 1)) atomic.operands.push_back(decoder.input(part, type));
  atomic.replacement =
      decoder.statement.has_modifier("cas") ? decoder.input(decoder.operand(first + 2), type) : decoder.constant(0);
  for (const Operand& part : first > 0 ? decoder.parts(0) : std::vector<Operand>{}) {
    atomic.results.push_back(decoder.output(part, type.bits > 32));
    atomic.acquires |= decoder.symbols.is_read(part);
  }
  const unsigned length = take_vector_length(decoder);
  if (atomic.operands.size() != length || atomic.results.size() != first * length)
    decoder.fail("has a list of the wrong length");
  atomic.fence = take_ordering(decoder).fence;
  atomic.access = decoder.access(atomic.address, AccessKind::atomic, length * type.bits / 8);
  atomic.access.strength = decoder.statement.has_modifier("cas") ? Strength::compare_and_swap : Strength::atomic;
  // Cooperative groups initialise a barrier by clearing its bits.
  if (decoder.statement.has_modifier("exch") || decoder.statement.has_modifier("and"))
    atomic.access.needs_written = false;
  decoder.emit(std::move(atomic));
}

// A proxy fence orders nothing between threads. Only the asynchronous proxy's, for shared memory, is checked.
void decode_proxy_fence(Decoder& decoder) {
  const bool is_for_copies = decoder.take("async") && !decoder.take("global");
  if (!is_for_copies) return decode_hint(decoder);
  decoder.take_space();
  decoder.emit(
      [](Warp& warp, LaneMask) { warp.cluster.order.cover(warp.number, ClusterOrder::Fenced::for_async_proxy); });
}

void decode_fence(Decoder& decoder) {
  if (decoder.take("proxy")) return decode_proxy_fence(decoder);
  const Scope scope = take_scope(decoder);
  decoder.ignore({"sc", "acq_rel", "acquire", "release", "mbarrier_init"});
  decoder.take_starting("sync_restrict");
  decoder.emit([=](Warp& warp, LaneMask lanes) { warp.cluster.memory.fence(warp, lanes, scope); });
}

}  // namespace

InstructionTable atomic_instructions() {
  return {{"atom", decode_atomic}, {"red", decode_atomic}, {"fence", decode_fence}, {"membar", decode_fence}};
}

}  // namespace warpsweep::emulator
