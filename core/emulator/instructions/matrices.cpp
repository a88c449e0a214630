// The tensor cores: mma and wmma, and the loads and stores of their fragments.
#include "emulator/instructions/accesses.hpp"
#include "emulator/instructions/fragments.hpp"

namespace warpsweep::emulator {
namespace {

using Role = Fragment::Role;

struct MatrixProduct {
  Fragment a, b, c, d;
  bool saturates = false;

  void operator()(Warp& warp) const {
    std::array<double, most_matrix_elements> left, right, sums;
    a.read(warp.registers, left.data());
    b.read(warp.registers, right.data());
    c.read(warp.registers, sums.data());
    const bool is_f64 = a.type.bits == 64;  // A product of any narrower type is exact in double.
    for (unsigned k = 0; k < a.columns; ++k) {
      for (unsigned m = 0; m < a.rows; ++m) {
        const double x = left[m * a.columns + k];
        for (unsigned n = 0; n < b.rows; ++n) {
          double& sum = sums[m * b.rows + n];
          sum = is_f64 ? std::fma(x, right[n * a.columns + k], sum) : sum + x * right[n * a.columns + k];
        }
      }
    }
    d.write(warp.registers, sums.data(), saturates);
  }
};

// The modifiers give the types of D, A, B and C. A wmma of halves gives only those of D and C.
void decode_matrix_product(Decoder& decoder) {
  decoder.ignore({"row", "col", "row", "col", "rn"});
  const MatrixShape shape = take_matrix_shape(decoder);
  std::vector<Type> types;
  while (decoder.has_type()) types.push_back(decoder.take_type());
  if (types.size() == 2) types.insert(types.begin() + 1, 2, type_named("f16"));
  if (shape.m > 32 || types.size() != 4 || decoder.take_starting("sp").starts_with("sp")) decoder.refuse();
  if (types[0].is_real() != types[1].is_real() || types[0].is_real() != types[2].is_real() ||
      types[0].is_real() != types[3].is_real())
    decoder.refuse();
  emit_for_whole_warp(decoder, MatrixProduct{{decoder, 1, false, Role::a, shape, types[1]},
                                             {decoder, 2, false, Role::b, shape, types[2]},
                                             {decoder, 3, false, Role::accumulator, shape, types[3]},
                                             {decoder, 0, true, Role::accumulator, shape, types[0]},
                                             decoder.take("satfinite")});
}

// The position of one of a lane's two 16-bit elements, in a tile of 8 by 8.
Fragment::Position half_in_tile(unsigned lane, unsigned half, bool is_transposed) {
  const unsigned along = lane % 4 * 2 + half;
  return is_transposed ? Fragment::Position{along, lane / 4} : Fragment::Position{lane / 4, along};
}

// Loads or stores a fragment. A lane's run of elements moves in one access if the run is contiguous in memory.
struct FragmentTransfer {
  Fragment fragment;
  Address address;
  Slot stride;  // In elements.
  bool is_by_rows = true;
  MemoryAccess access;

  void operator()(Warp& warp) const {
    const Lanes<uint64_t> starts = address.in(warp.registers);
    const Lanes<uint64_t> strides = Address{.base = stride}.in(warp.registers);
    const uint64_t bytes = fragment.type.bits / 8;
    const auto together = static_cast<unsigned>(access.bytes / bytes);
    for (unsigned first = 0; first < fragment.distinct_elements; first += together) {
      Lanes<uint64_t> addresses;
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const auto [row, column] = fragment.position_of(lane, first);
        addresses[lane] =
            starts[lane] + bytes * (is_by_rows ? row * strides[lane] + column : column * strides[lane] + row);
      }
      const Places places = warp.cluster.memory.locate(warp, access, addresses, all_lanes);
      LaneMask changed = 0;
      for_each_lane(all_lanes, [&](unsigned lane) {
        for (unsigned i = 0; i < together; ++i)
          changed |= move(warp.registers, lane, first + i, places.of_lane[lane] + i * bytes) ? lane_bits[lane] : 0;
      });
      warp.cluster.memory.note_changed(warp, access, addresses, changed & places.global);
      if (access.is_noted_once_stored) warp.cluster.memory.note_shared(warp, access, places, ~changed);
    }
  }

  // A GPU loads each 8 by 8 tile of halves in words, as the tile lies in memory, and then transposes the tile.
  void load_transposed_tiles(Warp& warp) const {
    const Lanes<uint64_t> starts = address.in(warp.registers);
    const Lanes<uint64_t> strides = Address{.base = stride}.in(warp.registers);
    for (unsigned first = 0; first < fragment.distinct_elements; first += 2) {
      const auto [top, left] = fragment.position_of(0, first);
      Lanes<uint64_t> addresses;
      for (unsigned lane = 0; lane < warp_size; ++lane)
        addresses[lane] =
            starts[lane] + sizeof(uint16_t) * ((left + lane / 4) * strides[lane] + top + uint64_t{lane} % 4 * 2);
      const Places words = warp.cluster.memory.locate(warp, access, addresses, all_lanes);
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        for (unsigned half = 0; half < 2; ++half) {
          const auto [row, column] = half_in_tile(lane, half, true);
          move(warp.registers, lane, first + half, words.of_lane[4 * row + column / 2] + column % 2 * sizeof(uint16_t));
        }
      }
    }
  }

  // Loads or stores one element. Returns whether memory changed.
  bool move(Registers& registers, unsigned lane, unsigned element, std::byte* place) const {
    const uint64_t bytes = fragment.type.bits / 8;
    const uint64_t in_memory = read_bytes(place, bytes);
    if (access.kind == AccessKind::load) {
      for (; element < fragment.elements; element += fragment.distinct_elements)
        fragment.set(registers, lane, element, in_memory);
      return false;
    }
    const uint64_t bits = fragment.get(registers, lane, element);
    std::memcpy(place, &bits, bytes);
    return bits != in_memory;
  }
};

void decode_warp_matrix(Decoder& decoder) {
  const std::string_view action = decoder.take_one_of({"load", "store", "mma"});
  if (action == "mma") return decode_matrix_product(decoder);
  const bool is_load = action == "load";
  const std::string_view matrix = decoder.take_one_of({"a", "b", "c", "d"});
  const Role role = matrix == "a" ? Role::a : matrix == "b" ? Role::b : Role::accumulator;
  const bool is_by_rows = (decoder.take_one_of({"row", "col"}) == "row") != (role == Role::b);
  const Address address = decoder.address(is_load ? 1 : 0, decoder.take_space());
  const MatrixShape shape = take_matrix_shape(decoder);
  const Fragment fragment(decoder, is_load ? 0 : 1, is_load, role, shape, decoder.take_type());
  if (fragment.type.bits < 8) decoder.refuse();
  const Slot stride =
      decoder.operand_count() > 2 ? decoder.input(2) : decoder.constant(is_by_rows ? fragment.columns : fragment.rows);
  const bool transposes_tiles = is_load && !is_by_rows && fragment.type.bits == 16;
  MemoryAccess access =
      decoder.access(address, is_load ? AccessKind::load : AccessKind::store,
                     (is_by_rows || transposes_tiles ? fragment.run : 1) * fragment.type.bits / 8, true);
  access.is_noted_once_stored = !is_load;
  emit_for_whole_warp(decoder,
                      [=, transfer = FragmentTransfer{fragment, address, stride, is_by_rows, access}](Warp& warp) {
                        transposes_tiles ? transfer.load_transposed_tiles(warp) : transfer(warp);
                      });
}

// ldmatrix and stmatrix. Each register is a tile, whose rows' addresses come from eight lanes.
void decode_tile_transfer(Decoder& decoder) {
  constexpr unsigned row_bytes = 16;
  const bool is_load = decoder.name() == "ldmatrix";
  decoder.ignore({"x1", "x2", "x4", "m8n8", "b16"});
  const bool is_transposed = decoder.take("trans");
  const Address address = decoder.address(is_load ? 1 : 0, decoder.take_space());
  std::vector<Slot> tiles;
  for (const Operand& part : decoder.parts(is_load ? 0 : 1))
    tiles.push_back(is_load ? decoder.output(part, false) : decoder.input(part, type_named("b32")));
  if (tiles.size() > 4) decoder.fail("has a list of the wrong length");
  MemoryAccess access = decoder.access(address, is_load ? AccessKind::load : AccessKind::store, row_bytes);
  access.is_noted_once_stored = !is_load;
  emit_for_whole_warp(decoder, [=](Warp& warp) {
    const auto givers = static_cast<LaneMask>(low_bits(8 * static_cast<unsigned>(tiles.size())));
    const Places rows = warp.cluster.memory.locate(warp, access, address.in(warp.registers), givers);
    LaneMask changed = 0;
    for (size_t tile = 0; tile < tiles.size(); ++tile) {
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        auto halves = warp.registers.at<std::array<uint16_t, 2>>(tiles[tile], lane);
        for (unsigned half = 0; half < 2; ++half) {
          const auto [row, column] = half_in_tile(lane, half, is_transposed);
          std::byte* place = rows.of_lane[8 * tile + row] + column * sizeof(uint16_t);
          if (read_bytes(place, sizeof(uint16_t)) != halves[half]) changed |= lane_bits[8 * tile + row];
          is_load ? std::memcpy(&halves[half], place, sizeof(uint16_t))
                  : std::memcpy(place, &halves[half], sizeof(uint16_t));
        }
        if (is_load) warp.registers.set(tiles[tile], lane, std::bit_cast<uint32_t>(halves));
      }
    }
    if (!is_load) warp.cluster.memory.note_shared(warp, access, rows, ~changed);
  });
}

void decode_tile_transpose(Decoder& decoder) {
  decoder.ignore({"m8n8", "trans", "b16"});
  emit_for_whole_warp(decoder, [in = decoder.input(1), out = decoder.output(0)](Warp& warp) {
    Lanes<uint32_t> results{};
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      for (unsigned half = 0; half < 2; ++half) {
        const auto [row, column] = half_in_tile(lane, half, true);
        results[lane] |= (warp.registers.at<uint32_t>(in, 4 * row + column / 2) >> column % 2 * 16 & 0xffff)
                         << half * 16;
      }
    }
    warp.registers.write(out, results, all_lanes);
  });
}

}  // namespace

InstructionTable matrix_instructions() {
  return {{"mma", decode_matrix_product},
          {"wmma", decode_warp_matrix},
          {"ldmatrix", decode_tile_transfer},
          {"stmatrix", decode_tile_transfer},
          {"movmatrix", decode_tile_transpose}};
}

}  // namespace warpsweep::emulator
