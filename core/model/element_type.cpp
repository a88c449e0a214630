#include "model/element_type.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace warpsweep {
namespace {

constexpr auto element_types = std::to_array<ElementType>({
    {"u8", Encoding::unsigned_integer, 1},
    {"u16", Encoding::unsigned_integer, 2},
    {"u32", Encoding::unsigned_integer, 4},
    {"u64", Encoding::unsigned_integer, 8},
    {"i8", Encoding::signed_integer, 1},
    {"i16", Encoding::signed_integer, 2},
    {"i32", Encoding::signed_integer, 4},
    {"i64", Encoding::signed_integer, 8},
    {"f64", Encoding::f64, 8},
    {"f32", Encoding::f32, 4},
});

}  // namespace

const ElementType* find_element_type(std::string_view name, uint64_t bytes) {
  const auto* found = std::ranges::find(element_types, name, &ElementType::name);
  return found != element_types.end() && found->bytes == bytes ? found : nullptr;
}

std::string number_text(const ElementType& type, uint64_t bits) {
  const uint32_t unused_bits = 64 - 8 * type.bytes;
  switch (type.encoding) {
    case Encoding::unsigned_integer: return fmt::format("{}", bits);
    case Encoding::signed_integer: return fmt::format("{}", static_cast<int64_t>(bits << unused_bits) >> unused_bits);
    case Encoding::f64: return fmt::format("{}", std::bit_cast<double>(bits));
    default: return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
  }
}

}  // namespace warpsweep
