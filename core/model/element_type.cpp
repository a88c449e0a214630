#include "model/element_type.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace warpsweep {
namespace {

// A difference of near values keeps its operands' error, so the usual tolerance has a part that goes by a typical
// element. Arithmetic on the narrow types is mostly done in f32 and rounded once or twice, and on fp8 always so.
constexpr auto element_types = std::to_array<ElementType>({
    {"u8", Encoding::unsigned_integer, 1},
    {"u16", Encoding::unsigned_integer, 2},
    {"u32", Encoding::unsigned_integer, 4},
    {"u64", Encoding::unsigned_integer, 8},
    {"i8", Encoding::signed_integer, 1},
    {"i16", Encoding::signed_integer, 2},
    {"i32", Encoding::signed_integer, 4},
    {"i64", Encoding::signed_integer, 8},
    {"f64", Encoding::f64, 8, 0x7e, 0x1p-52, 8, 8, 0, 65536},
    {"f32", Encoding::f32, 4, 0x7e, 0x1p-23, 8, 8, 0, 1024},
    {"f16", Encoding::f16, 2, 0x7b, 0x1p-10, 2, 2, 0x1p-24, 32},
    {"bf16", Encoding::bf16, 2, 0x7e, 0x1p-7, 2, 2, 0, 8},
    {"e4m3", Encoding::e4m3, 1, 0x7e, 0x1p-3, 1, 0, 0x1p-9, 1},
    {"e5m2", Encoding::e5m2, 1, 0x7b, 0x1p-2, 1, 0, 0x1p-16, 1},
});

uint64_t bits_at(const ElementType& type, const void* number) {
  uint64_t bits = 0;
  std::memcpy(&bits, number, type.bytes);
  return bits;
}

}  // namespace

const ElementType* find_element_type(std::string_view name, uint64_t bytes) {
  const auto* found = std::ranges::find(element_types, name, &ElementType::name);
  return found != element_types.end() && found->bytes == bytes ? found : nullptr;
}

double real_value(const ElementType& type, const void* number) {
  return with_real_format(type.encoding, [&]<class Format>(Format /*format*/) -> double {
    return Format::value(static_cast<typename Format::Bits>(bits_at(type, number)));
  });
}

std::string number_text(const ElementType& type, const void* number) {
  const uint64_t bits = bits_at(type, number);
  const uint32_t unused_bits = 64 - 8 * type.bytes;
  switch (type.encoding) {
    case Encoding::unsigned_integer: return fmt::format("{}", bits);
    case Encoding::signed_integer: return fmt::format("{}", static_cast<int64_t>(bits << unused_bits) >> unused_bits);
    case Encoding::f64: return fmt::format("{}", real_value(type, number));
    case Encoding::f32: return fmt::format("{}", static_cast<float>(real_value(type, number)));
    default: return fmt::format("{:.5g}", real_value(type, number));  // Enough to tell any two f16 apart.
  }
}

}  // namespace warpsweep
