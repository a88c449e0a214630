#include "emulator/instructions/tensor_maps.hpp"

#include <algorithm>

#include "emulator/engine/decoder.hpp"

namespace warpsweep::emulator {

Box box_at(const ws_tensor_map& map, std::span<const int32_t> corner) {
  const uint32_t element_bytes = type_named(tensor_types.at(map.type)).bits / 8;
  Box box{.row_bytes = map.box[0] * element_bytes,
          .swizzle_span = swizzle_chunk_bytes << map.swizzle,
          .type = map.type,
          .fills_with_nan = map.fills_with_nan != 0};
  box.pitch = std::max(box.row_bytes, box.swizzle_span);

  const int64_t first = std::clamp<int64_t>(-int64_t{corner[0]}, 0, map.box[0]);
  const int64_t end = std::clamp<int64_t>(int64_t{map.last_indexes[0]} + 1 - corner[0], first, map.box[0]);
  box.rows = {{map.address + static_cast<uint64_t>(corner[0] + first) * element_bytes,
               static_cast<uint32_t>(first) * element_bytes, static_cast<uint32_t>(end - first) * element_bytes}};
  for (size_t side = 1; side < corner.size(); ++side) {
    const std::vector<Box::Row> layer = std::exchange(box.rows, {});
    for (int64_t index = corner[side]; index < int64_t{corner[side]} + map.box[side]; index += map.steps[side]) {
      const bool is_inside = index >= 0 && index <= map.last_indexes[side];
      for (const Box::Row& row : layer) {
        box.rows.push_back(
            {row.address + static_cast<uint64_t>(index) * map.strides[side - 1], row.start, is_inside ? row.bytes : 0});
      }
    }
  }
  return box;
}

}  // namespace warpsweep::emulator
