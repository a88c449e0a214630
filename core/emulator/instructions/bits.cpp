// Logic, shifts and bit fields.
#include <algorithm>

#include "emulator/instructions/lanewise.hpp"

namespace warpsweep::emulator {
namespace {

template <class T>
constexpr uint32_t bits_in = 8 * sizeof(T);

template <class Logic>
void decode_logic(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (type.name == "pred") {
    compute(decoder, [](bool a, bool b) -> bool { return Logic()(a, b); });
  } else {
    with_word(type.bits > 32, [&]<class T>(T) { compute(decoder, [](T a, T b) -> T { return Logic()(a, b); }); });
  }
}

void decode_not(Decoder& decoder) {
  const Type type = decoder.take_type();
  with_word(type.bits > 32, [&]<class T>(T) {
    const auto mask = static_cast<T>(low_bits(type.bits));
    if (decoder.name() == "cnot") {
      compute(decoder, [=](T a) -> T { return (a & mask) == 0 ? 1 : 0; });
    } else {
      compute(decoder, [=](T a) -> T { return ~a & mask; });
    }
  });
}

void decode_table_lookup(Decoder& decoder) {
  decoder.take("b32");
  compute(decoder, [](uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    uint32_t result = 0;
    for (unsigned row = 0; row < 8; ++row)
      result |= -(table >> row & 1) & ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
    return result;
  });
}

template <class T>
T shifted_right(T a, uint32_t by) {
  if (by >= bits_in<T>) return std::is_signed_v<T> ? static_cast<T>(a >> (bits_in<T> - 1)) : T{0};
  return static_cast<T>(a >> by);
}

// The host can vectorise a shift only if all lanes shift by the same amount, so a literal amount has its own handler.
void decode_shift(Decoder& decoder) {
  with_integer(decoder, decoder.take_type(), [&]<class T>(T) {
    const bool is_left = decoder.name() == "shl";
    const Operand& amount = decoder.operand(2);
    if (const auto by = static_cast<uint32_t>(amount.value); amount.form == Operand::Form::integer && by < bits_in<T>) {
      is_left ? compute(decoder, [=](Word<T> a, uint32_t) -> Word<T> { return a << by; })
              : compute(decoder, [=](T a, uint32_t) { return static_cast<T>(a >> by); });
    } else {
      is_left ? compute(decoder, [](Word<T> a, uint32_t by) -> Word<T> { return by < bits_in<T> ? a << by : 0; })
              : compute(decoder, [](T a, uint32_t by) { return shifted_right(a, by); });
    }
  });
}

// Takes `clamp` or `wrap`, and returns the function that limits a bit count to 32 in that way.
auto take_amount_limit(Decoder& decoder) {
  return [clamps = decoder.take_one_of({"clamp", "wrap"}) == "clamp"](uint32_t amount) {
    return clamps ? std::min(amount, 32U) : amount % 32;
  };
}

void decode_funnel_shift(Decoder& decoder) {
  decoder.take("b32");
  const bool is_left = decoder.take_one_of({"l", "r"}) == "l";
  compute(decoder, [is_left, limit = take_amount_limit(decoder)](uint32_t low, uint32_t high, uint32_t by) {
    return static_cast<uint32_t>((uint64_t{high} << 32 | low) >> (is_left ? 32 - limit(by) : limit(by)));
  });
}

void decode_mask(Decoder& decoder) {
  decoder.take("b32");
  compute(decoder, [limit = take_amount_limit(decoder)](uint32_t first, uint32_t count) {
    return static_cast<uint32_t>(low_bits(limit(count)) << limit(first));
  });
}

void decode_extension(Decoder& decoder) {
  compute(decoder,
          [is_signed = decoder.take_type().is_signed(), limit = take_amount_limit(decoder)](uint32_t a, uint32_t bits) {
            return static_cast<uint32_t>(extended(a, limit(bits), is_signed));
          });
}

void decode_count(Decoder& decoder) {
  with_word(decoder.take_type().bits > 32, [&]<class T>(T) {
    decoder.name() == "popc" ? compute(decoder, [](T a) { return std::popcount(a); })
                             : compute(decoder, [](T a) { return std::countl_zero(a); });
  });
}

void decode_highest_bit(Decoder& decoder) {
  const bool gives_shift = decoder.take("shiftamt");
  with_integer(decoder, decoder.take_type(), [&]<class T>(T) {
    compute(decoder, [=](T a) {
      const Word<T> bits = a < T{0} ? ~to_word(a) : to_word(a);
      if (bits == 0) return -1;
      return gives_shift ? std::countl_zero(bits) : static_cast<int>(std::bit_width(bits)) - 1;
    });
  });
}

// fns: the position of the nth set bit from `base`. The search goes downwards if n is negative.
void decode_nth_bit(Decoder& decoder) {
  decoder.take("b32");
  compute(decoder, [](uint32_t mask, uint32_t base, int32_t n) {
    if (n == 0) return base < 32 && has_lane(mask, base) ? base : UINT32_MAX;
    const int32_t step = n > 0 ? 1 : -1;
    for (uint32_t place = base; place < 32; place += static_cast<uint32_t>(step)) {
      if (has_lane(mask, place) && (n -= step) == 0) return place;
    }
    return UINT32_MAX;
  });
}

void decode_reversal(Decoder& decoder) {
  with_word(decoder.take_type().bits > 32, [&]<class T>(T) {
    compute(decoder, [](T a) {
      T reversed = 0;
      for (unsigned bit = 0; bit < bits_in<T>; ++bit) reversed = reversed << 1 | (a >> bit & 1);
      return reversed;
    });
  });
}

// A bit field's position or length. A GPU reads 8 bits of each in a 32-bit instruction, and all 32 in a 64-bit one.
template <class T>
using FieldNumber = std::conditional_t<sizeof(T) == 8, uint32_t, uint8_t>;

void decode_field_extraction(Decoder& decoder) {
  const Type type = decoder.take_type();
  with_integer(decoder, type, [&]<class T>(T) {
    compute(decoder, [](T a, FieldNumber<T> first, FieldNumber<T> count) {
      const auto field = static_cast<uint64_t>(shifted_right(a, first));
      return static_cast<T>(extended(field, std::min<unsigned>(count, 64), std::is_signed_v<T>));
    });
  });
}

void decode_field_insertion(Decoder& decoder) {
  with_word(decoder.take_type().bits > 32, [&]<class T>(T) {
    compute(decoder, [](T field, T base, FieldNumber<T> first, FieldNumber<T> count) -> T {
      if (first >= bits_in<T>) return base;
      const auto mask = static_cast<T>(low_bits(count) << first);
      return (base & ~mask) | (field << first & mask);
    });
  });
}

// prmt: a selector has four hex digits, each naming one of eight bytes. A digit's top bit asks for the byte's sign.
void decode_permutation(Decoder& decoder) {
  using Selectors = std::array<uint32_t, 4>;
  static const std::map<std::string_view, Selectors> modes{
      {"f4e", {0x3210, 0x4321, 0x5432, 0x6543}}, {"b4e", {0x5670, 0x6701, 0x7012, 0x0123}},
      {"rc8", {0x0000, 0x1111, 0x2222, 0x3333}}, {"ecl", {0x3210, 0x3211, 0x3222, 0x3333}},
      {"ecr", {0x0000, 0x1110, 0x2210, 0x3210}}, {"rc16", {0x1010, 0x3232, 0x1010, 0x3232}}};
  decoder.take("b32");
  const auto mode = std::ranges::find_if(modes, [&](const auto& one) { return decoder.take(one.first); });
  compute(decoder, [table = mode == modes.end() ? nullptr : &mode->second](uint32_t a, uint32_t b, uint32_t c) {
    const uint32_t selector = table != nullptr ? (*table)[c % 4] : c;
    uint32_t result = 0;
    for (unsigned i = 0; i < 4; ++i) {
      const uint32_t digit = selector >> 4 * i;
      const auto byte = static_cast<uint8_t>((uint64_t{b} << 32 | a) >> 8 * (digit % 8));
      result |= ((digit & 8) == 0 ? byte : byte >= 0x80 ? 0xffU : 0U) << 8 * i;
    }
    return result;
  });
}

}  // namespace

InstructionTable bit_instructions() {
  return {{"and", decode_logic<std::bit_and<>>},
          {"or", decode_logic<std::bit_or<>>},
          {"xor", decode_logic<std::bit_xor<>>},
          {"not", decode_not},
          {"cnot", decode_not},
          {"lop3", decode_table_lookup},
          {"shl", decode_shift},
          {"shr", decode_shift},
          {"shf", decode_funnel_shift},
          {"bmsk", decode_mask},
          {"szext", decode_extension},
          {"popc", decode_count},
          {"clz", decode_count},
          {"bfind", decode_highest_bit},
          {"fns", decode_nth_bit},
          {"brev", decode_reversal},
          {"bfe", decode_field_extraction},
          {"bfi", decode_field_insertion},
          {"prmt", decode_permutation}};
}

}  // namespace warpsweep::emulator
