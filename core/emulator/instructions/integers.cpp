// Arithmetic on integers.
#include <algorithm>

#include "emulator/instructions/lanewise.hpp"

namespace warpsweep::emulator {
namespace {

template <class T>
using Doubled = std::conditional_t<sizeof(T) == 2, uint32_t, uint64_t>;

template <class T>
T high_product(T a, T b) {
  if constexpr (sizeof(T) == 8) return static_cast<T>(static_cast<Uint128>(a) * static_cast<Uint128>(b) >> 64);
  return static_cast<T>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b) >> (8 * sizeof(T) % 64));
}

// Applies `function` to each of the two 16-bit integers that are packed in the operands.
template <class Function>
void compute_in_halves(Decoder& decoder, const Type& type, const Function& function) {
  compute(decoder, [=, is_signed = type.is_signed()](uint32_t a, uint32_t b) {
    const auto half = [&](unsigned shift) {
      const auto value = [&](uint32_t both) { return static_cast<int32_t>(extended(both >> shift, 16, is_signed)); };
      return (static_cast<uint32_t>(function(value(a), value(b))) & 0xffff) << shift;
    };
    return half(0) | half(16);
  });
}

// add, sub and mad, with a carry in or out. `first` gives the term that the last operand is added to. A subtraction
// adds the complement, so a carry means that nothing was borrowed: nvcc's 128-bit division relies on this.
void decode_with_carry(Decoder& decoder, const Type& type, const std::function<uint64_t(uint64_t, uint64_t)>& first) {
  const bool sets_carry = decoder.take("cc");
  const bool subtracts = decoder.name().starts_with("sub");
  const Slot a = decoder.input(decoder.operand(1), type);
  const Slot b = decoder.input(decoder.operand(2), type);
  const Slot last = decoder.name().starts_with("mad") ? decoder.input(decoder.operand(3), type) : b;
  const Slot carry = decoder.symbols.shared.carry();
  const Slot carry_in = decoder.name().ends_with('c') ? carry : decoder.constant(subtracts ? 1 : 0);
  const Slot out = decoder.output(0, type.bits > 32);
  decoder.emit([=](Warp& warp, LaneMask lanes) {
    Registers& registers = warp.registers;
    for_each_lane(lanes, [&](unsigned lane) {
      const Uint128 left = first(registers.get(a, lane), registers.get(b, lane)) & low_bits(type.bits);
      const uint64_t right = (subtracts ? ~registers.get(last, lane) : registers.get(last, lane)) & low_bits(type.bits);
      const Uint128 result = left + right + registers.get(carry_in, lane);
      registers.set(out, lane, static_cast<uint64_t>(result));
      if (sets_carry) registers.set(carry, lane, static_cast<uint64_t>(result >> type.bits) & 1);
    });
  });
}

bool uses_carry(const Decoder& decoder) {
  return decoder.name().ends_with('c') || decoder.statement.has_modifier("cc");
}

void decode_sum(Decoder& decoder) {
  const Type type = decoder.take_type();
  const bool subtracts = decoder.name().starts_with("sub");
  if (uses_carry(decoder)) return decode_with_carry(decoder, type, [](uint64_t a, uint64_t) { return a; });
  if (type.elements == 2)
    return compute_in_halves(decoder, type, [=](int a, int b) { return subtracts ? a - b : a + b; });
  if (type.name == "s32" && decoder.take("sat")) {
    compute(decoder, [=](int32_t a, int32_t b) {
      return static_cast<uint32_t>(saturated(subtracts ? Int128{a} - b : Int128{a} + b, 32, true));
    });
    return;
  }
  with_word(type.bits > 32, [&]<class T>(T) {
    subtracts ? compute(decoder, [](T a, T b) { return a - b; }) : compute(decoder, [](T a, T b) { return a + b; });
  });
}

// `mul` gives the product, and `mad` adds to it.
template <class T, class Product>
void compute_product(Decoder& decoder, const Product& product) {
  using Out = decltype(product(T{}, T{}));
  if (decoder.name().starts_with("mul")) {
    compute(decoder, product);
  } else {
    compute(decoder, [=](T a, T b, Word<Out> c) -> Word<Out> { return to_word(product(a, b)) + c; });
  }
}

void decode_product(Decoder& decoder) {
  const std::string_view part = decoder.take_one_of({"lo", "hi", "wide"});
  const Type type = decoder.take_type();
  if (part.empty() || (part == "wide" && type.bits > 32)) decoder.refuse();
  if (part == "lo" && !uses_carry(decoder))
    return with_word(type.bits > 32, [&]<class T>(T) { compute_product<T>(decoder, [](T a, T b) { return a * b; }); });
  with_integer(decoder, type, [&]<class T>(T) {
    if (uses_carry(decoder)) {
      decode_with_carry(decoder, type, [is_low = part == "lo"](uint64_t a, uint64_t b) {
        return is_low ? a * b : static_cast<uint64_t>(high_product(static_cast<T>(a), static_cast<T>(b)));
      });
    } else if (part == "hi") {
      compute_product<T>(decoder, [](T a, T b) { return high_product(a, b); });
    } else if constexpr (sizeof(T) < 8) {
      compute_product<T>(decoder, [](T a, T b) { return static_cast<Doubled<T>>(a) * static_cast<Doubled<T>>(b); });
    }
  });
}

void decode_product_of_24_bits(Decoder& decoder) {
  const unsigned shift = decoder.take_one_of({"lo", "hi"}) == "hi" ? 16 : 0;
  compute_product<uint32_t>(decoder, [shift, is_signed = decoder.take_type().is_signed()](uint32_t a, uint32_t b) {
    return static_cast<uint32_t>(extended(a, 24, is_signed) * extended(b, 24, is_signed) >> shift);
  });
}

// PTX does not say what a division by zero gives. The emulator gives all ones.
void decode_division(Decoder& decoder) {
  with_integer(decoder, decoder.take_type(), [&]<class T>(T) {
    compute(decoder, [is_remainder = decoder.name() == "rem"](T a, T b) {
      if (b == 0) return static_cast<T>(-1);
      if (std::is_signed_v<T> && b == static_cast<T>(-1)) return static_cast<T>(is_remainder ? 0 : -to_word(a));
      return static_cast<T>(is_remainder ? a % b : a / b);
    });
  });
}

void decode_extreme(Decoder& decoder) {
  const bool is_max = decoder.name() == "max";
  const bool has_floor = decoder.take("relu");
  const auto extreme = [=]<class T>(T a, T b) {
    return std::max(is_max ? std::max(a, b) : std::min(a, b), has_floor ? T{0} : std::numeric_limits<T>::min());
  };
  const Type type = decoder.take_type();
  if (type.elements == 2) return compute_in_halves(decoder, type, extreme);
  with_integer(decoder, type, [&]<class T>(T) { compute(decoder, [=](T a, T b) { return extreme(a, b); }); });
}

void decode_sign(Decoder& decoder) {
  with_integer(decoder, decoder.take_type(), [&]<class T>(T) {
    compute(decoder, [always = decoder.name() == "neg"](T a) { return always || a < T{0} ? -to_word(a) : to_word(a); });
  });
}

void decode_sum_of_difference(Decoder& decoder) {
  with_integer(decoder, decoder.take_type(), [&]<class T>(T) {
    compute(decoder, [](T a, T b, Word<T> c) { return c + to_word(std::max(a, b)) - to_word(std::min(a, b)); });
  });
}

// dp4a takes four bytes of each operand. dp2a takes two halves of the first, and two bytes of the second.
void decode_dot_product(Decoder& decoder) {
  const unsigned terms = decoder.name() == "dp4a" ? 4 : 2;
  const unsigned first_byte = decoder.take_one_of({"lo", "hi"}) == "hi" ? 2 : 0;
  const bool is_a_signed = decoder.take_type().is_signed();
  const bool is_b_signed = decoder.take_type().is_signed();
  compute(decoder, [=](uint32_t a, uint32_t b, uint32_t sum) {
    for (unsigned i = 0, bits = 32 / terms; i < terms; ++i) {
      sum += static_cast<uint32_t>(extended(a >> i * bits % 32, bits, is_a_signed) *
                                   extended(b >> (first_byte + i) % 4 * 8, 8, is_b_signed));
    }
    return sum;
  });
}

// vabsdiff4: the absolute difference of each pair of bytes, as __vabsdiffu4 gives, or their sum, as __vsadu4 does.
void decode_byte_differences(Decoder& decoder) {
  const bool is_summed = decoder.take("add");
  const bool saturates = decoder.take("sat");
  const bool is_result_signed = decoder.take_type().is_signed();
  const bool is_a_signed = decoder.take_type().is_signed();
  const bool is_b_signed = decoder.take_type().is_signed();
  compute(decoder, [=](uint32_t a, uint32_t b, uint32_t c) {
    uint32_t result = is_summed ? c : 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
      const Int128 difference = integer_value(a >> shift, 8, is_a_signed) - integer_value(b >> shift, 8, is_b_signed);
      const Int128 size = difference < 0 ? -difference : difference;
      const auto part = static_cast<uint32_t>(saturates ? saturated(size, 8, is_result_signed) : size);
      result += is_summed ? part : (part & 0xff) << shift;
    }
    return result;
  });
}

}  // namespace

InstructionTable integer_instructions() {
  return {{"add", decode_sum},
          {"addc", decode_sum},
          {"sub", decode_sum},
          {"subc", decode_sum},
          {"mul", decode_product},
          {"mad", decode_product},
          {"madc", decode_product},
          {"mul24", decode_product_of_24_bits},
          {"mad24", decode_product_of_24_bits},
          {"div", decode_division},
          {"rem", decode_division},
          {"min", decode_extreme},
          {"max", decode_extreme},
          {"abs", decode_sign},
          {"neg", decode_sign},
          {"sad", decode_sum_of_difference},
          {"dp2a", decode_dot_product},
          {"dp4a", decode_dot_product},
          {"vabsdiff4", decode_byte_differences}};
}

}  // namespace warpsweep::emulator
