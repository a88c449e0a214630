// Moves between registers, and loads and stores.
#include "emulator/instructions/mbarriers.hpp"

namespace warpsweep::emulator {
namespace {

// Joins a list of registers into one register, or splits one into a list. The list starts with the lowest bits.
void decode_joining(Decoder& decoder, const Type& type) {
  const bool is_split = decoder.operand(0).form == Operand::Form::list;
  const std::vector<Operand> operands = decoder.parts(is_split ? 0 : 1);
  if (operands.size() != 2 && operands.size() != 4) decoder.fail("needs a list of two or four");
  const auto bits = static_cast<unsigned>(type.bits / operands.size());
  const Slot whole = is_split ? decoder.input(decoder.operand(1), type) : decoder.output(0, type.bits > 32);
  std::vector<Slot> parts;
  parts.reserve(operands.size());
  for (const Operand& part : operands)
    parts.push_back(is_split ? decoder.output(part, false) : decoder.input(part, type_named("b32")));
  decoder.emit([=](Warp& warp, LaneMask lanes) {
    Registers& registers = warp.registers;
    for_each_lane(lanes, [&](unsigned lane) {
      uint64_t value = is_split ? registers.get(whole, lane) : 0;
      for (unsigned i = 0; i < parts.size(); ++i) {
        if (is_split) registers.set(parts[i], lane, value >> i * bits);
        if (!is_split) value |= (registers.get(parts[i], lane) & low_bits(bits)) << i * bits;
      }
      if (!is_split) registers.set(whole, lane, value);
    });
  });
}

void decode_move(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (decoder.operand(0).form == Operand::Form::list || decoder.operand(1).form == Operand::Form::list)
    return decode_joining(decoder, type);
  const Slot in = decoder.input(decoder.operand(1), type);
  with_word(in.is_wide,
            [&]<class T>(T) { compute(decoder, decoder.output(0, in.is_wide), {in}, [](T a) { return a; }); });
}

// Calls the body with the C++ type of an element in memory.
template <class Body>
void with_element(const Decoder& decoder, const Type& type, const Body& body) {
  if (type.bits == 8) return type.is_signed() ? body(int8_t{}) : body(uint8_t{});
  with_integer(decoder, {"", type.is_signed() ? type.kind : Type::Kind::untyped, type.bits}, body);
}

template <class T>
T element_at(const std::byte* place, size_t index) {
  T element;
  std::memcpy(&element, place + index * sizeof element, sizeof element);
  return element;
}

struct Transfer {
  Type type;
  Address address;
  std::vector<Slot> slots;
  MemoryAccess access;
  std::optional<Scope> fence{};
};

Transfer decode_transfer(Decoder& decoder, AccessKind kind) {
  const bool is_load = kind == AccessKind::load;
  const Ordering ordering = take_ordering(decoder);
  Transfer transfer{decoder.take_type(), decoder.address(is_load ? 1 : 0, decoder.take_space())};
  for (const Operand& part : decoder.parts(is_load ? 0 : 1)) {
    const bool is_wide = decoder.is_wide(part, transfer.type);
    transfer.slots.push_back(is_load ? decoder.output(part, is_wide) : decoder.input(part, transfer.type, is_wide));
  }
  if (transfer.slots.size() != take_vector_length(decoder)) decoder.fail("has a list of the wrong length");
  if (transfer.type.bits < 8) decoder.refuse();
  transfer.access =
      decoder.access(transfer.address, kind, static_cast<unsigned>(transfer.slots.size()) * transfer.type.bits / 8);
  transfer.access.strength = ordering.strength;
  transfer.access.is_noted_once_stored = !is_load;
  transfer.fence = ordering.fence;
  return transfer;
}

// The bytes of the kernel argument that a load names. Null if the load names none, or reads outside the arguments.
const std::byte* argument_read_by(Decoder& decoder, const Transfer& load) {
  const std::optional<Symbol> symbol = decoder.symbols.find(decoder.operand(1).parts.front());
  const std::vector<std::byte>& arguments = decoder.symbols.shared.kernel.arguments;
  if (!symbol || symbol->space != Space::constant || load.access.bytes > arguments.size()) return nullptr;
  const uint64_t offset = symbol->address + load.address.offset - reinterpret_cast<uintptr_t>(arguments.data());
  return offset <= arguments.size() - load.access.bytes ? arguments.data() + offset : nullptr;
}

template <class T>
void load(const Transfer& load, Warp& warp, LaneMask lanes) {
  const Places places = warp.cluster.memory.locate(warp, load.access, load.address.in(warp.registers), lanes);
  const auto lock = lock_if_strong(warp, load.access, places);
  for (size_t i = 0; i < load.slots.size(); ++i) {
    with_word(load.slots[i].is_wide, [&]<class Out>(Out) {
      Lanes<Out> values{};
      // NOLINTBEGIN(bugprone-signed-char-misuse): ld.s8 extends the sign.
      for_each_lane_quickly(
          lanes, [&](unsigned lane) { values[lane] = static_cast<Out>(element_at<T>(places.of_lane[lane], i)); });
      // NOLINTEND(bugprone-signed-char-misuse)
      warp.registers.write(load.slots[i], values, lanes);
    });
  }
  if (load.access.strength == Strength::plain) return;
  note_poll(warp, load.access, places, lanes);
  warp.cluster.memory.pass_flags(warp, load.access, places, lanes, true);
}

void decode_load(Decoder& decoder) {
  const Transfer transfer = decode_transfer(decoder, AccessKind::load);
  const std::byte* argument = argument_read_by(decoder, transfer);
  with_element(decoder, transfer.type, [&]<class T>(T) {
    if (argument == nullptr) {
      decoder.emit([transfer](Warp& warp, LaneMask lanes) { load<T>(transfer, warp, lanes); });
      return;
    }
    decoder.emit([argument, slots = transfer.slots](Warp& warp, LaneMask lanes) {
      for (size_t i = 0; i < slots.size(); ++i)
        warp.registers.fill(slots[i], static_cast<uint64_t>(element_at<T>(argument, i)), lanes);
    });
  });
}

template <class T>
void store(const Transfer& store, Warp& warp, LaneMask lanes) {
  ClusterMemory& memory = warp.cluster.memory;
  if (store.fence) memory.fence(warp, lanes, *store.fence);
  const Lanes<uint64_t> addresses = store.address.in(warp.registers);
  const Places places = memory.locate(warp, store.access, addresses, lanes);
  const auto lock = lock_if_strong(warp, store.access, places);
  LaneMask changed = 0;
  for (size_t i = 0; i < store.slots.size(); ++i) {
    for_each_lane_quickly(lanes, [&, slot = store.slots[i]](unsigned lane) {
      const auto value = static_cast<T>(warp.registers.get(slot, lane));
      changed |= element_at<T>(places.of_lane[lane], i) != value ? lane_bits[lane] : 0;
      std::memcpy(places.of_lane[lane] + i * sizeof value, &value, sizeof value);
    });
  }
  memory.note_changed(warp, store.access, addresses, changed & places.global);
  memory.note_shared(warp, store.access, places, ~changed);
  if (store.access.strength != Strength::plain) memory.pass_flags(warp, store.access, places, lanes, false);
}

// st.async: a store to any block of the cluster, which is in flight until its mbarrier's phase has been waited for.
void decode_async_store(Decoder& decoder) {
  if (!decoder.take("mbarrier::complete_tx::bytes")) decoder.refuse();
  Transfer transfer = decode_transfer(decoder, AccessKind::store);
  transfer.access.is_noted_once_stored = false;
  emit_for_each_lane(decoder, [transfer, barrier = BarrierOperand(decoder, 2)](Warp& warp, unsigned lane) {
    const uint64_t bytes = transfer.access.bytes, element_bytes = transfer.type.bits / 8;
    std::byte* place = locate_one(warp, transfer.access, lane, transfer.address.in(warp.registers)[lane], bytes);
    for (size_t i = 0; i < transfer.slots.size(); ++i) {
      const uint64_t value = warp.registers.get(transfer.slots[i], lane);
      std::memcpy(place + i * element_bytes, &value, element_bytes);
    }
    signal_copy(warp, barrier.in(warp, lane), {place, bytes}, bytes);
  });
}

void decode_store(Decoder& decoder) {
  if (decoder.take("async")) return decode_async_store(decoder);
  const Transfer transfer = decode_transfer(decoder, AccessKind::store);
  with_element(decoder, transfer.type, [&]<class T>(T) {
    decoder.emit([transfer](Warp& warp, LaneMask lanes) { store<std::make_unsigned_t<T>>(transfer, warp, lanes); });
  });
}

}  // namespace

InstructionTable moving_instructions() {
  return {{"mov", decode_move}, {"ld", decode_load}, {"ldu", decode_load}, {"st", decode_store}};
}

}  // namespace warpsweep::emulator
