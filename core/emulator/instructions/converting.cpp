// cvt, between numbers; and cvta and mapa, between pointers.
#include <algorithm>

#include "emulator/engine/addresses.hpp"
#include "emulator/instructions/accesses.hpp"
#include "emulator/instructions/real_formats.hpp"

namespace warpsweep::emulator {
namespace {

// `function` takes and returns 64 bits. Either register may be wider than its type.
template <class Function>
void convert_bits(Decoder& decoder, const Type& to, const Type& from, const Function& function) {
  const Slot in = decoder.input(decoder.operand(1), from, decoder.is_wide(decoder.operand(1), from));
  const Slot out = decoder.output(0, decoder.is_wide(decoder.operand(0), to));
  with_word(in.is_wide, [&]<class In>(In) {
    with_word(out.is_wide, [&]<class Out>(Out) {
      compute(decoder, out, {in}, [=](In bits) { return static_cast<Out>(function(bits)); });
    });
  });
}

void convert_between_integers(Decoder& decoder, const Type& to, const Type& from) {
  if (decoder.take("sat")) {
    return convert_bits(decoder, to, from, [=](uint64_t bits) {
      return saturated(integer_value(bits, from.bits, from.is_signed()), to.bits, to.is_signed());
    });
  }
  convert_bits(decoder, to, from, [=](uint64_t bits) {
    return extended(extended(bits, from.bits, from.is_signed()), to.bits, to.is_signed());
  });
}

// cvt.pack saturates two integers, and shifts them into the low end of a third.
void decode_packing(Decoder& decoder) {
  decoder.take("sat");
  const Type to = decoder.take_type();
  decoder.ignore({"s32", "b32"});
  if (to.bits > 16) decoder.refuse();
  const std::array in{decoder.input(1), decoder.input(2), to.bits < 16 ? decoder.input(3) : decoder.constant(0)};
  compute(decoder, decoder.output(0), in, [=](int32_t a, int32_t b, uint32_t rest) {
    const auto packed = [&](int32_t value) { return saturated(value, to.bits, to.is_signed()) & low_bits(to.bits); };
    return static_cast<uint32_t>((uint64_t{rest} << to.bits | packed(a)) << to.bits | packed(b));
  });
}

// Converts one element, where the source, the result or both are real.
class Conversion {
 public:
  Conversion(Decoder& decoder, const Type& to, const Type& from)
      : to_(to),
        from_(from),
        rounding_(take_rounding(decoder)),
        to_integer_(decoder.take_one_of({"rni", "rzi", "rmi", "rpi"})),
        flushes_(decoder.take("ftz")),
        saturates_(decoder.take("sat")),
        stays_finite_(decoder.take("satfinite")),
        has_floor_(decoder.take("relu")) {
    if (from.is_real() && from.bits < 64) from_format_ = format_of(decoder, from);
    if (to.is_real() && to.bits < 64) to_format_ = to.name == "tf32" ? formats::tf32_format : format_of(decoder, to);
  }

  uint64_t operator()(uint64_t bits) const {
    if (!from_.is_real()) return from_integer(integer_value(bits, from_.bits, from_.is_signed()));
    if (flushes_ && from_.name == "f32") bits = flushed(formats::f32_format, static_cast<uint32_t>(bits));
    const double value = whole(from_.bits == 64 ? std::bit_cast<double>(bits) : real_from_bits(from_format_, bits));
    return to_.is_real() ? encode(value) : as_integer(value);
  }

 private:
  [[nodiscard]] double whole(double value) const {
    if (to_integer_.empty()) return value;
    if (to_integer_ == "rni") return std::nearbyint(value);
    return to_integer_ == "rzi" ? std::trunc(value) : to_integer_ == "rmi" ? std::floor(value) : std::ceil(value);
  }

  [[nodiscard]] uint64_t as_integer(double value) const {
    if (std::isnan(value))
      return from_.bits == 64 || to_.bits == 64 ? extended(uint64_t{1} << (to_.bits - 1), to_.bits, to_.is_signed())
                                                : 0;
    return saturated(static_cast<Int128>(std::clamp(value, -0x1p65, 0x1p65)), to_.bits, to_.is_signed());
  }

  [[nodiscard]] uint64_t from_integer(Int128 value) const {
    const auto nearest = static_cast<double>(value);
    const auto error = static_cast<double>(value - static_cast<Int128>(nearest));
    if (to_.bits < 64) return encode(rounded_to_odd(nearest, error));
    const Rounding direction = rounding_ != Rounding::toward_zero ? rounding_
                               : value < 0                        ? Rounding::up
                                                                  : Rounding::down;
    const bool has_passed = (direction == Rounding::up && error > 0) || (direction == Rounding::down && error < 0);
    return encode(has_passed ? std::nextafter(nearest, error * HUGE_VAL) : nearest);
  }

  [[nodiscard]] uint64_t encode(double value) const {
    if (saturates_) value = within_unit(value);
    if (has_floor_ && value <= 0) value = 0;
    if (to_.bits == 64) return std::bit_cast<uint64_t>(value);
    const uint32_t bits = real_to_bits(to_format_, value, rounding_, stays_finite_);
    if (to_.name == "tf32") return bits << tf32_unused_bits;
    return flushes_ && to_.name == "f32" ? flushed(formats::f32_format, bits) : bits;
  }

  Type to_, from_;
  RealFormat to_format_, from_format_;
  Rounding rounding_;
  std::string_view to_integer_;
  bool flushes_, saturates_, stays_finite_, has_floor_;
};

// Emits the commonest conversions as C++ casts, which are far quicker than a Conversion. Returns false for any other.
bool convert_on_host(Decoder& decoder) {
  const auto convert = [&]<class To, class From>(std::string_view opcode, To, From) {
    const auto is_as_wide = [&](size_t index, size_t bytes) {
      return decoder.operand(index).is_register() && decoder.is_wide(decoder.operand(index), {}) == (bytes == 8);
    };
    if (decoder.statement.opcode != opcode || !is_as_wide(0, sizeof(To)) || !is_as_wide(1, sizeof(From))) return false;
    decoder.take("rn");
    compute(decoder, [](From value) { return static_cast<To>(value); });
    return true;
  };
  return convert("cvt.rn.f32.s32", float{}, int32_t{}) || convert("cvt.rn.f32.u32", float{}, uint32_t{}) ||
         convert("cvt.rn.f64.s32", double{}, int32_t{}) || convert("cvt.f64.f32", double{}, float{}) ||
         convert("cvt.rn.f32.f64", float{}, double{});
}

void decode_conversion(Decoder& decoder) {
  if (decoder.take("pack")) return decode_packing(decoder);
  const Type to = decoder.take_type();
  const Type from = decoder.take_type();
  if (!to.is_real() && !from.is_real()) return convert_between_integers(decoder, to, from);
  if (convert_on_host(decoder)) return;
  const Conversion convert(decoder, to, from);
  if (to.elements == 1) return convert_bits(decoder, to, from, convert);
  // The first of two operands goes in the upper half.
  const bool is_of_two = from.elements == 1;
  const Slot upper = decoder.input(decoder.operand(1), from, false);
  const Slot lower = is_of_two ? decoder.input(decoder.operand(2), from, false) : upper;
  compute(decoder, decoder.output(0), {upper, lower}, [=](uint32_t a, uint32_t b) {
    return static_cast<uint32_t>(convert(is_of_two ? a : a >> from.element_bits()) << to.element_bits() | convert(b));
  });
}

uint64_t window_for(Space space) {
  return space == Space::shared ? shared_window : space == Space::local ? local_window : 0;
}

void decode_address_conversion(Decoder& decoder) {
  const bool is_to_space = decoder.take("to");
  const uint64_t window = window_for(decoder.take_space());
  if (!decoder.take("u64")) decoder.refuse();
  compute(decoder, [step = is_to_space ? -window : window](uint64_t address) { return address + step; });
}

void decode_space_test(Decoder& decoder) {
  const Space space = decoder.take_space();
  if (space == Space::constant || space == Space::parameter) decoder.refuse();
  compute(decoder, [window = window_for(space)](uint64_t address) { return window_of(address) == window; });
}

// mapa and getctarank. A generic pointer keeps its window.
void decode_block_address(Decoder& decoder) {
  decoder.take_space();
  const Type type = decoder.take_type();
  const Slot in = decoder.input(decoder.operand(1), type, decoder.is_wide(decoder.operand(1), type));
  const std::optional<Slot> rank = decoder.name() == "mapa" ? std::optional(decoder.input(2)) : std::nullopt;
  emit_for_each_lane(decoder, [=, out = decoder.output(0, rank && type.bits > 32)](Warp& warp, unsigned lane) {
    const uint64_t pointer = warp.registers.get(in, lane);
    const auto address = static_cast<uint32_t>(pointer);
    // A rank that no cluster has must not wrap round to one that it has.
    const auto block = [&] {
      return std::min<uint32_t>(warp.registers.at<uint32_t>(*rank, lane), most_cluster_blocks);
    };
    warp.registers.set(out, lane, rank ? window_of(pointer) | in_block(address, block()) : rank_of(address, warp.rank));
  });
}

}  // namespace

InstructionTable converting_instructions() {
  return {{"cvt", decode_conversion},
          {"cvta", decode_address_conversion},
          {"isspacep", decode_space_test},
          {"mapa", decode_block_address},
          {"getctarank", decode_block_address}};
}

}  // namespace warpsweep::emulator
