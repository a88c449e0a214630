// Makes an instruction from a function of one lane's values, with a loop over the lanes that compilers vectorise.
#pragma once

#include "emulator/engine/warp.hpp"
#include "emulator/instructions/tables.hpp"

namespace warpsweep::emulator {

// The unsigned word in which a slot stores a T.
template <class T>
using Word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <class T>
T from_word(Word<T> word) {
  if constexpr (std::is_floating_point_v<T>) return std::bit_cast<T>(word);
  return static_cast<T>(word);
}

template <class T>
Word<T> to_word(T value) {
  if constexpr (std::is_floating_point_v<T>) return std::bit_cast<Word<T>>(value);
  return static_cast<Word<T>>(value);
}

template <class Function>
struct Lanewise : Lanewise<decltype(&Function::operator())> {};

// Deduces the operands' types from a lambda's signature, so that an instruction is written for one lane only.
template <class Function, class Out, class... In>
struct Lanewise<Out (Function::*)(In...) const> {
  using Inputs = std::array<Slot, sizeof...(In)>;
  static constexpr bool has_wide_output = sizeof(Out) == 8;

  template <class T>
  static constexpr std::string_view type_name = std::is_same_v<T, float>    ? "f32"
                                                : std::is_same_v<T, double> ? "f64"
                                                : std::is_same_v<T, bool>   ? "pred"
                                                : sizeof(T) == 8            ? "b64"
                                                                            : "b32";

  static Inputs inputs_of(Decoder& decoder) {
    if (decoder.operand_count() != 1 + sizeof...(In)) decoder.fail("has the wrong number of operands");
    size_t index = 0;
    return {decoder.input(++index, type_name<In>)...};
  }

  // `function` also runs on inactive lanes, whose values may be anything, so it must be safe for any input.
  template <size_t... I>
  static Handler handler(const Function& function, Slot out, Inputs in, std::index_sequence<I...> /*inputs*/) {
    return [=](Warp& warp, LaneMask lanes) {
      Lanes<Word<Out>> results;
      for (unsigned lane = 0; lane < warp_size; ++lane)
        results[lane] = to_word(function(from_word<In>(warp.registers.at<Word<In>>(in[I], lane))...));
      warp.registers.write(out, results, lanes);
    };
  }
};

// The slots must have the widths of the function's types.
template <class Function>
Instruction& compute(Decoder& decoder, Slot out, typename Lanewise<Function>::Inputs in, const Function& function) {
  return decoder.emit(Lanewise<Function>::handler(function, out, in, std::make_index_sequence<in.size()>()));
}

// Emits an instruction that sets the first operand to `function` of the other operands.
template <class Function>
Instruction& compute(Decoder& decoder, const Function& function) {
  const auto in = Lanewise<Function>::inputs_of(decoder);
  return compute(decoder, decoder.output(0, Lanewise<Function>::has_wide_output), in, function);
}

// Each with_* calls `body` with a value, to pass it a C++ type. Here the type is unsigned, and as wide as the slot.
template <class Body>
void with_word(bool is_wide, const Body& body) {
  is_wide ? body(uint64_t{}) : body(uint32_t{});
}

template <class Body>
void with_integer(const Decoder& decoder, const Type& type, const Body& body) {
  if (type.is_real() || type.elements > 1) decoder.refuse();
  if (type.bits == 16) return type.is_signed() ? body(int16_t{}) : body(uint16_t{});
  if (type.bits == 32) return type.is_signed() ? body(int32_t{}) : body(uint32_t{});
  if (type.bits == 64) return type.is_signed() ? body(int64_t{}) : body(uint64_t{});
  decoder.refuse();
}

constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; }

// The lowest bits of the value, with zeros or copies of their sign above them.
constexpr uint64_t extended(uint64_t value, unsigned bits, bool is_signed) {
  const uint64_t sign = is_signed && bits > 0 ? uint64_t{1} << (bits - 1) : 0;
  return ((value & low_bits(bits)) ^ sign) - sign;
}

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

// The integer that the lowest bits stand for.
constexpr Int128 integer_value(uint64_t value, unsigned bits, bool is_signed) {
  const uint64_t whole = extended(value, bits, is_signed);
  return is_signed ? Int128{static_cast<int64_t>(whole)} : Int128{whole};
}

// The integer of `bits` bits that is nearest to `value`.
constexpr uint64_t saturated(Int128 value, unsigned bits, bool is_signed) {
  const Int128 most = low_bits(is_signed ? bits - 1 : bits);
  const Int128 least = is_signed ? -most - 1 : 0;
  return static_cast<uint64_t>(value < least ? least : value > most ? most : value);
}

}  // namespace warpsweep::emulator
