#include "model/element_type.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "model/text.hpp"

namespace warpsweep {
namespace {

// A difference of near values keeps its operands' error, so the default tolerance has a part that goes by a typical
// element. Arithmetic on the narrow types is mostly done in f32 and rounded once or twice, and on fp8 always so.
constexpr auto element_types = std::to_array<ElementType>({
    {"u8", "unsigned char", Encoding::unsigned_integer, 1},
    {"u16", "unsigned short", Encoding::unsigned_integer, 2},
    {"u32", "unsigned int", Encoding::unsigned_integer, 4},
    {"u64", "unsigned long", Encoding::unsigned_integer, 8},
    {"i8", "signed char", Encoding::signed_integer, 1},
    {"i16", "short", Encoding::signed_integer, 2},
    {"i32", "int", Encoding::signed_integer, 4},
    {"i64", "long", Encoding::signed_integer, 8},
    {"f64", "double", Encoding::f64, 8, 0x7e, {}, 8, 8, 0, 65536},
    {"f32", "float", Encoding::f32, 4, 0x7e, formats::f32_format, 8, 8, 0, 1024},
    {"f16", "__half", Encoding::f16, 2, 0x7b, formats::f16_format, 2, 2, 0x1p-24, 32},
    {"bf16", "__nv_bfloat16", Encoding::bf16, 2, 0x7e, formats::bf16_format, 2, 2, 0, 8},
    {"e4m3", "__nv_fp8_e4m3", Encoding::e4m3, 1, 0x7e, formats::e4m3_format, 1, 0, 0x1p-9, 1},
    {"e5m2", "__nv_fp8_e5m2", Encoding::e5m2, 1, 0x7b, formats::e5m2_format, 1, 0, 0x1p-16, 1},
});

uint64_t bits_at(const ElementType& type, const void* number) {
  uint64_t bits = 0;
  std::memcpy(&bits, number, type.bytes);
  return bits;
}

int64_t signed_value(const ElementType& type, uint64_t bits) {
  const uint32_t unused_bits = 64 - 8 * type.bytes;
  return static_cast<int64_t>(bits << unused_bits) >> unused_bits;
}

}  // namespace

const ElementType* find_element_type(std::string_view name) {
  const auto* found = std::ranges::find(element_types, name, &ElementType::name);
  return found != element_types.end() ? found : nullptr;
}

const ElementType* find_element_type(std::string_view name, uint64_t bytes) {
  const ElementType* found = find_element_type(name);
  return found != nullptr && found->bytes == bytes ? found : nullptr;
}

std::vector<std::string> element_type_names() { return names_of(element_types); }

long double number_value(const ElementType& type, const void* number) {
  if (type.is_real()) return real_value(type, number);
  const uint64_t bits = bits_at(type, number);
  if (type.encoding == Encoding::unsigned_integer) return static_cast<long double>(bits);
  return static_cast<long double>(signed_value(type, bits));
}

bool store_number(const ElementType& type, long double value, void* number) {
  uint64_t bits = 0;
  if (type.encoding == Encoding::f64) {
    bits = std::bit_cast<uint64_t>(static_cast<double>(value));
  } else if (type.encoding == Encoding::f32) {
    bits = std::bit_cast<uint32_t>(static_cast<float>(value));
  } else if (type.is_real()) {
    bits = real_to_bits(type.format, static_cast<double>(value), Rounding::nearest_even, !type.format.has_infinity);
  } else if (value >= -0x1p63L && value < 0x1p64L) {
    bits = value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value)) : static_cast<uint64_t>(value);
  }
  std::memcpy(number, &bits, type.bytes);
  return type.is_real() || number_value(type, number) == value;
}

double real_value(const ElementType& type, const void* number) {
  return with_real_format(type.encoding, [&]<class Format>(Format /*format*/) -> double {
    return Format::value(static_cast<typename Format::Bits>(bits_at(type, number)));
  });
}

std::string number_text(const ElementType& type, const void* number) {
  const uint64_t bits = bits_at(type, number);
  switch (type.encoding) {
    case Encoding::unsigned_integer: return fmt::format("{}", bits);
    case Encoding::signed_integer: return fmt::format("{}", signed_value(type, bits));
    case Encoding::f64: return fmt::format("{}", real_value(type, number));
    case Encoding::f32: return fmt::format("{}", static_cast<float>(real_value(type, number)));
    default: return fmt::format("{:.5g}", real_value(type, number));  // Enough to tell any two f16 apart.
  }
}

}  // namespace warpsweep
