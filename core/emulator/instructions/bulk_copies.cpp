#include "emulator/instructions/bulk_copies.hpp"

#include <fmt/format.h>

#include "emulator/engine/addresses.hpp"
#include "emulator/instructions/atomics.hpp"
#include "emulator/instructions/mbarriers.hpp"
#include "emulator/instructions/real_formats.hpp"
#include "emulator/instructions/tensor_maps.hpp"
#include "model/multiples.hpp"

namespace warpsweep::emulator {
namespace {

constexpr unsigned bulk_alignment = 16, box_alignment = 128;

// The end of a copy that is not laid out in shared memory: a range, or a tensor map and a corner.
class FarEnd {
 public:
  // `sides` is 0 for a range.
  FarEnd(Decoder& decoder, size_t index, Space space, AccessKind kind, unsigned sides)
      : address(decoder.address(index, sides > 0 ? Space::generic : space)),
        access(decoder.access(address, kind, bulk_alignment)) {
    const std::vector<Operand>& parts = decoder.operand(index).parts;
    if (parts.size() != sides + 1) decoder.fail("has a list of the wrong length");
    for (unsigned side = 0; side < sides; ++side) corner_.push_back(decoder.input(parts[side + 1], type_named("s32")));
    if (sides == 0) size_ = decoder.input(2);
    if (sides > 0) access.space = Space::global;
  }

  [[nodiscard]] Box box_for(Warp& warp, unsigned lane) const {
    const uint64_t start = address.in(warp.registers)[lane];
    if (!corner_.empty()) return tensor_box(warp, lane, start);
    const auto bytes = warp.registers.at<uint32_t>(size_, lane);
    if (bytes % bulk_alignment != 0)
      throw Finding{fmt::format("a bulk copy of {} bytes, which is no multiple of {}", bytes, bulk_alignment),
                    access.pc};
    return {.rows = {{start, 0, bytes}}, .row_bytes = bytes, .pitch = bytes};
  }

  Address address;
  MemoryAccess access;

 private:
  Box tensor_box(Warp& warp, unsigned lane, uint64_t map_address) const {
    if (window_of(map_address) != 0)
      throw Finding{"this tensor map is a copy of the thread's own; declare its parameter const __grid_constant__",
                    access.pc};
    const MemoryAccess of_map{.pc = access.pc, .site = access.site, .space = Space::global};
    ws_tensor_map map;
    std::memcpy(&map, locate_one(warp, of_map, lane, map_address, sizeof map), sizeof map);
    // A capture may hold such a map among its data.
    if (map.unused != 0 && warp.cluster.launch.memory.device_buffer_at(map.address) != nullptr)
      throw CaseEnded(Status::skipped, lack_text("a tensor map that a GPU's driver has encoded"), EndCause::gpu_only);
    if (map.box[0] == 0 || map.type >= tensor_types.size() || map.last_side + size_t{1} != corner_.size())
      throw Finding{fmt::format("a tensor copy in {} dimensions, with no tensor map of that many", corner_.size()),
                    access.pc};
    std::vector<int32_t> corner;
    corner.reserve(corner_.size());
    for (const Slot slot : corner_) corner.push_back(warp.registers.at<int32_t>(slot, lane));
    Box box = box_at(map, corner);
    if (int64_t{corner[0]} * (box.row_bytes / map.box[0]) % bulk_alignment != 0)
      throw Finding{fmt::format("a tensor copy starts at element {} of its rows, which is at no multiple of {} bytes",
                                corner[0], bulk_alignment),
                    access.pc};
    return box;
  }

  std::vector<Slot> corner_;
  Slot size_{};
};

// Calls `visit` for each chunk of a row, with its offsets in the row and from the box's shared address.
template <class Visit>
void for_each_chunk(const Box& box, size_t row, uint32_t address, const Visit& visit) {
  for (uint32_t offset = 0; offset < box.row_bytes; offset += swizzle_chunk_bytes)
    visit(offset, swizzled(static_cast<uint32_t>(address + row * box.pitch + offset), box.swizzle_span) - address);
}

void round_to_tf32(std::span<std::byte> row) {
  for (size_t i = 0; i < row.size(); i += sizeof(float)) {
    const float value = std::bit_cast<float>(static_cast<uint32_t>(read_bytes(&row[i], sizeof value)));
    const uint32_t bits = real_to_bits({8, 23 - tf32_unused_bits, true}, value) << tf32_unused_bits;
    std::memcpy(&row[i], &bits, sizeof bits);
  }
}

// A copy to shared memory: the thread's own block's, another's, or that of each block in a mask.
struct BulkLoad {
  Address to;
  MemoryAccess store;
  FarEnd from;
  BarrierOperand barrier;
  std::optional<Slot> blocks;

  void operator()(Warp& warp, unsigned lane) const {
    const Box box = from.box_for(warp, lane);
    if (box.row_bytes == 0) return;
    const std::vector<std::byte> rows = read_rows(warp, lane, box);
    const auto address = static_cast<uint32_t>(to.in(warp.registers)[lane]);
    const auto deliver = [&](std::optional<unsigned> rank) {
      std::byte* place = locate_one(warp, store, lane, rank ? in_block(address, *rank) : address, box.shared_bytes());
      for (size_t row = 0; row < box.rows.size(); ++row) {
        for_each_chunk(box, row, address, [&](uint32_t in_row, uint32_t in_shared) {
          std::memcpy(place + in_shared, &rows[row * box.row_bytes + in_row], swizzle_chunk_bytes);
        });
      }
      signal_copy(warp, barrier.in(warp, lane, rank), {place, box.shared_bytes()}, rows.size());
    };
    blocks ? for_each_lane(warp.registers.at<uint16_t>(*blocks, lane), deliver) : deliver(std::nullopt);
  }

  [[nodiscard]] std::vector<std::byte> read_rows(Warp& warp, unsigned lane, const Box& box) const {
    constexpr std::array nan_of_any_type{std::byte{0xf7}, std::byte{0x7f}};
    std::vector<std::byte> rows(box.rows.size() * box.row_bytes);
    for (size_t i = 0; box.fills_with_nan && i < rows.size(); ++i) rows[i] = nan_of_any_type[i % 2];
    for (size_t i = 0; i < box.rows.size(); ++i) {
      const auto [address, start, bytes] = box.rows[i];
      if (bytes == 0) continue;
      const std::span row(&rows[i * box.row_bytes + start], bytes);
      const std::byte* source = locate_one(warp, from.access, lane, address, bytes);
      std::memcpy(row.data(), source, bytes);
      if (tensor_types[box.type] == "tf32") round_to_tf32(row);
      if (from.access.space == Space::shared) require_fenced(warp, lane, source, bytes);
    }
    return rows;
  }

  // A read of shared memory for another block ends at once, as far as races go.
  void require_fenced(Warp& warp, unsigned lane, const std::byte* source, uint64_t bytes) const {
    ClusterMemory& memory = warp.cluster.memory;
    const ThreadAccess issue{warp.thread_of(lane), AccessKind::load, Strength::plain, store.pc};
    memory.land(memory.start_async_read(source, bytes, issue, issue.thread, 0));
  }
};

// A copy or a reduction to global memory, which joins the thread's open bulk group.
struct BulkStoreInstruction {
  struct Reduction {
    Update update;
    uint32_t element_bytes = 0;
  };

  FarEnd to;
  Address from;
  MemoryAccess load;
  std::vector<Reduction> reductions;  // By Box::type. Empty for a copy.

  void operator()(Warp& warp, unsigned lane) const {
    const Box box = to.box_for(warp, lane);
    if (box.row_bytes == 0) return;
    Cluster& cluster = warp.cluster;
    const uint16_t thread = warp.thread_of(lane);
    const auto address = static_cast<uint32_t>(from.in(warp.registers)[lane]);
    const std::byte* place = locate_one(warp, load, lane, address, box.shared_bytes());
    BulkStore started{.store = to.access, .group = cluster.copies.open_bulk_group(thread)};
    started.read = cluster.memory.start_async_read(
        place, box.shared_bytes(), {thread, AccessKind::load, Strength::plain, load.pc}, thread, started.group);
    std::vector<std::byte> row(box.row_bytes);
    for (size_t i = 0; i < box.rows.size(); ++i) {
      const auto [far_address, start, inside] = box.rows[i];
      // An H100 stores whole chunks, even where a row of the tensor ends within one.
      const auto bytes = static_cast<uint32_t>(rounded_up(inside, swizzle_chunk_bytes));
      if (bytes == 0) continue;
      for_each_chunk(box, i, address, [&](uint32_t in_row, uint32_t in_shared) {
        std::memcpy(&row[in_row], place + in_shared, swizzle_chunk_bytes);
      });
      std::byte* target = locate_one(warp, to.access, lane, far_address, bytes);
      if (!reductions.empty()) {
        reduce(cluster, reductions[box.type], target, {&row[start], bytes});
      } else if (std::memcmp(target, &row[start], bytes) != 0) {
        std::memcpy(target, &row[start], bytes);
        cluster.memory.note_changed(warp, lane, to.access, started.changed.emplace_back(target, bytes));
      }
    }
    cluster.copies.start(thread, std::move(started));
  }

  void reduce(Cluster& cluster, const Reduction& reduction, std::byte* target, std::span<const std::byte> terms) const {
    if (!reduction.update) throw Finding{"the tensor map's type has no such reduction", load.pc};
    const std::lock_guard lock(cluster.launch.strong_accesses);
    const uint32_t bytes = reduction.element_bytes;
    for (size_t i = 0; i < terms.size(); i += bytes) {
      const uint64_t value = reduction.update(read_bytes(target + i, bytes), read_bytes(&terms[i], bytes), 0, true);
      std::memcpy(target + i, &value, bytes);
    }
  }
};

// A range has its type in the instruction. A tensor's is known only as the kernel runs.
std::vector<BulkStoreInstruction::Reduction> take_reductions(Decoder& decoder, bool is_tensor) {
  const std::string_view operation = take_operation(decoder);
  if (!is_tensor) {
    const Type type = decoder.take_type();
    return {{update_for(decoder, operation, type), type.bits / 8}};
  }
  std::vector<BulkStoreInstruction::Reduction> reductions;
  for (const std::string_view name : tensor_types) {
    const Type type = type_named(name == "tf32" ? "f32" : name);
    const bool has_it = !type.is_real() || operation == "add" || (type.bits == 16 && operation.starts_with("m"));
    reductions.push_back({.element_bytes = type.bits / 8});
    if (has_it) reductions.back().update = update_for(decoder, operation, type);
  }
  return reductions;
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): the analyser loses track of a std::function that is moved.

void decode_bulk_copy(Decoder& decoder) {
  take_ordering(decoder);
  decoder.take("tile");
  const std::string_view dimensions = decoder.take("tensor") ? decoder.take_one_of({"1d", "2d", "3d", "4d", "5d"}) : "";
  const unsigned sides = dimensions.empty() ? 0 : static_cast<unsigned>(dimensions[0] - '0');
  const Space to = decoder.take_space(), from = decoder.take_space();
  const auto shared_access = [&](const Address& address, AccessKind kind) {
    MemoryAccess access = decoder.access(address, kind, bulk_alignment);
    if (sides > 0) access.alignment = box_alignment;
    return access;
  };
  if (to == Space::shared && decoder.take("mbarrier::complete_tx::bytes")) {
    const size_t barrier = sides > 0 ? 2 : 3;
    const Address target = decoder.address(0, to);
    const auto blocks =
        decoder.take("multicast::cluster") ? std::optional(decoder.input(barrier + 1, "b16")) : std::nullopt;
    return emit_for_each_lane(decoder, BulkLoad{target,
                                                shared_access(target, AccessKind::store),
                                                {decoder, 1, from, AccessKind::load, sides},
                                                {decoder, barrier},
                                                blocks});
  }
  if (to != Space::global || !decoder.take("bulk_group")) decoder.refuse();
  const bool reduces = decoder.take("reduce");
  const Address source = decoder.address(1, from);
  BulkStoreInstruction store{{decoder, 0, to, reduces ? AccessKind::atomic : AccessKind::store, sides},
                             source,
                             shared_access(source, AccessKind::load)};
  if (reduces) store.reductions = take_reductions(decoder, sides > 0);
  emit_for_each_lane(decoder, store);
}

}  // namespace

void decode_bulk_instruction(Decoder& decoder) {
  const std::string_view action = decoder.take_one_of({"commit_group", "wait_group", "prefetch"});
  if (action.empty()) return decode_bulk_copy(decoder);
  if (action == "prefetch") return decode_hint(decoder);
  if (action == "commit_group") {
    return emit_for_each_lane(
        decoder, [](Warp& warp, unsigned lane) { warp.cluster.copies.commit_bulk_group(warp.thread_of(lane)); });
  }
  emit_for_each_lane(decoder, [groups_left = static_cast<uint64_t>(decoder.operand(0).value),
                               only_for_reads = decoder.take("read")](Warp& warp, unsigned lane) {
    warp.cluster.copies.wait_for_bulk_groups(warp.thread_of(lane), groups_left, only_for_reads);
  });
}

}  // namespace warpsweep::emulator
