// What a tensor map describes, and the form in which the emulator reads one.
#pragma once

#include <warpsweep/emulator_abi.h>

#include <array>
#include <optional>
#include <string_view>
#include <vector>

namespace warpsweep {

constexpr uint64_t tensor_map_bytes = 128;

// In the order of the driver's enum.
constexpr auto tensor_map_types = std::to_array<std::string_view>(
    {"u8", "u16", "u32", "i32", "u64", "i64", "f16", "f32", "f64", "bf16", "f32_ftz", "tf32", "tf32_ftz"});
constexpr std::array<uint64_t, tensor_map_types.size()> tensor_map_type_bytes{1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
// The bytes that each value of the driver's enums stands for.
constexpr std::array<uint64_t, 4> swizzle_bytes{0, 32, 64, 128}, promotion_bytes{0, 64, 128, 256};

// The arguments of cuTensorMapEncodeTiled, with no interleaving. Sides are in elements, and the innermost comes first.
struct TensorMap {
  uint64_t address = 0;
  uint32_t type = 0, swizzle = 0, promotion = 0;  // Indexes into the tables above.
  bool fills_with_nan = false;
  std::vector<uint64_t> sizes{};
  std::vector<uint64_t> strides{};  // In bytes, from the second side on.
  std::vector<uint32_t> box{}, steps{};
};

// Empty if the driver would refuse the map.
inline std::optional<ws_tensor_map> emulated_form(const TensorMap& map) {
  constexpr uint64_t alignment = 16, most_sides = 5, longest_box = 256, longest_step = 8;
  const size_t sides = map.sizes.size();
  if (sides - 1 >= most_sides || map.type >= tensor_map_types.size() || map.swizzle >= swizzle_bytes.size()) return {};
  const uint64_t row_bytes = map.box[0] * tensor_map_type_bytes[map.type];
  if (map.address % alignment != 0 || row_bytes % alignment != 0 ||
      (map.swizzle > 0 && row_bytes > swizzle_bytes[map.swizzle]))
    return {};
  ws_tensor_map form{.address = map.address,
                     .last_side = static_cast<uint8_t>(sides - 1),
                     .type = static_cast<uint8_t>(map.type),
                     .swizzle = static_cast<uint8_t>(map.swizzle),
                     .fills_with_nan = static_cast<uint8_t>(map.fills_with_nan)};
  for (size_t side = 0; side < sides; ++side) {
    if (map.sizes[side] - 1 > UINT32_MAX || map.box[side] - 1 >= longest_box || map.steps[side] - 1 >= longest_step ||
        (side > 0 && map.strides[side - 1] % alignment != 0))
      return {};
    form.last_indexes[side] = static_cast<uint32_t>(map.sizes[side] - 1);
    form.box[side] = static_cast<uint16_t>(map.box[side]);
    form.steps[side] = static_cast<uint8_t>(map.steps[side]);
    if (side > 0) form.strides[side - 1] = map.strides[side - 1];
  }
  return form;
}

}  // namespace warpsweep
