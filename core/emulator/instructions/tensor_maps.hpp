// Which bytes a tensor copy moves, and where they lie in shared memory.
#pragma once

#include <warpsweep/emulator_abi.h>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace warpsweep::emulator {

// A swizzle permutes the chunks of 16 bytes in each row of `span` bytes: 32, 64 or 128, or 16 for none.
constexpr uint32_t swizzle_chunk_bytes = 16;
constexpr uint32_t swizzled(uint32_t address, uint32_t span) {
  return address ^ (address >> 3 & (span - swizzle_chunk_bytes));
}

// The types of a tensor map's elements, in the order of the driver's enum.
constexpr auto tensor_types = std::to_array<std::string_view>(
    {"u8", "u16", "u32", "s32", "u64", "s64", "f16", "f32", "f64", "bf16", "f32", "tf32", "tf32"});

// What a bulk copy moves: rows of global memory, to or from one range of shared memory.
struct Box {
  struct Row {
    uint64_t address = 0;           // Of its first byte that lies inside the tensor.
    uint32_t start = 0, bytes = 0;  // Those bytes, within the row.
  };

  std::vector<Row> rows;
  uint32_t row_bytes = 0;
  uint32_t pitch = 0;  // Between rows in shared memory.
  uint32_t swizzle_span = swizzle_chunk_bytes;
  unsigned type = 0;  // An index into `tensor_types`.
  bool fills_with_nan = false;

  [[nodiscard]] uint64_t shared_bytes() const { return rows.size() * pitch; }
};

// `corner` has a coordinate for each of the map's sides.
Box box_at(const ws_tensor_map& map, std::span<const int32_t> corner);

}  // namespace warpsweep::emulator
