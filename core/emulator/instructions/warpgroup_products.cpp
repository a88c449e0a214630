// wgmma and setmaxnreg. Each warp of a warpgroup works out its own 16 rows of a product.
#include <variant>

#include "emulator/instructions/accesses.hpp"
#include "emulator/instructions/fragments.hpp"
#include "emulator/instructions/tensor_maps.hpp"

namespace warpsweep::emulator {
namespace {

constexpr unsigned rows_per_warp = 16;

// Where a matrix lies in shared memory, in chunks of 16 bytes and groups of eight rows.
class Descriptor {
 public:
  explicit Descriptor(uint64_t bits)
      : start_(field(bits, 0)),
        leading_(field(bits, 16)),
        stride_(field(bits, 32)),
        width_(std::array{1U, 8U, 4U, 2U}[bits >> 62]) {}

  // Of chunk `chunk` in row `row`. A row runs along K, or along M or N if the matrix is transposed.
  [[nodiscard]] uint32_t address_of(unsigned row, unsigned chunk, bool is_transposed) const {
    const bool are_swapped = is_transposed && width_ == 1;
    const uint32_t down = are_swapped ? leading_ : stride_, across = are_swapped ? stride_ : leading_;
    const uint32_t chunks = start_ + row % 8 * width_ + row / 8 * down + chunk % width_ + chunk / width_ * across;
    return swizzled(chunks * swizzle_chunk_bytes, width_ * swizzle_chunk_bytes);
  }

 private:
  static uint32_t field(uint64_t bits, unsigned shift) { return static_cast<uint32_t>(bits >> shift & low_bits(14)); }

  uint32_t start_, leading_, stride_, width_;  // `width_` is a swizzled row's count of chunks.
};

// A or B, in shared memory.
struct SharedMatrix {
  Slot descriptor;
  ElementReader value_of;
  unsigned element_bytes = 0;
  bool is_transposed = false;
  MemoryAccess access;

  // Reads `count` of its M or N from `first` on. Element (i, k) goes to `matrix[i * i_step + k * k_step]`.
  struct Part {
    unsigned first = 0, count = 0, depth = 0, i_step = 0, k_step = 0;
  };

  void read(Warp& warp, const Part& part, double* matrix) const {
    const uint64_t bits = warp.registers.get(descriptor, 0);
    if ((bits >> 49 & 7) != 0)
      throw Finding{lack_text("a wgmma's descriptor with a base offset"), access.pc, {}, Status::skipped};
    const Descriptor layout(bits);
    const unsigned per_chunk = swizzle_chunk_bytes / element_bytes;
    const unsigned along = is_transposed ? part.i_step : part.k_step, down = is_transposed ? part.k_step : part.i_step;
    for (unsigned row = 0; row < (is_transposed ? part.depth : part.count); ++row) {
      for (unsigned chunk = 0; chunk < (is_transposed ? part.count : part.depth) / per_chunk; ++chunk) {
        const uint32_t address = is_transposed ? layout.address_of(row, part.first / per_chunk + chunk, true)
                                               : layout.address_of(part.first + row, chunk, false);
        const std::byte* place = warp.cluster.memory.find_shared(warp, access, address);
        warp.cluster.warpgroups.note_read(warp, place, swizzle_chunk_bytes, access.pc);
        for (size_t i = 0; i < per_chunk; ++i)
          matrix[size_t{row} * down + (size_t{chunk} * per_chunk + i) * along] =
              value_of(read_bytes(place + i * element_bytes, element_bytes));
      }
    }
  }
};

struct WarpgroupProduct {
  MatrixShape shape;  // Of one warp's part.
  Fragment d;
  std::variant<Fragment, SharedMatrix> a;
  SharedMatrix b;
  Slot keeps_sums;
  double sign = 1;
  bool saturates = false;
  std::vector<Slot> sum_slots{};

  void operator()(Warp& warp) const {
    const auto [m, n, depth] = shape;
    std::array<double, most_matrix_elements> left, sums;
    std::array<double, size_t{2} * most_matrix_elements> right;
    if (const auto* in_registers = std::get_if<Fragment>(&a)) {
      in_registers->read(warp.registers, left.data());
    } else {
      std::get<SharedMatrix>(a).read(warp, {warp.number_in_block % warpgroup_warps * m, m, depth, depth, 1},
                                     left.data());
    }
    b.read(warp, {0, n, depth, 1, n}, right.data());
    warp.registers.get(keeps_sums, 0) != 0 ? d.read(warp.registers, sums.data())
                                           : void(std::fill_n(sums.begin(), m * n, 0));
    for (size_t row = 0; row < m; ++row) {
      for (size_t k = 0; k < depth; ++k) {
        const double x = sign * left[row * depth + k];
        for (size_t column = 0; column < n; ++column) sums[row * n + column] += x * right[k * n + column];
      }
    }
    d.write(warp.registers, sums.data(), saturates);
    for (const Slot slot : sum_slots) warp.sums.mark(slot, warp.cluster.warpgroups.open_group(warp), b.access.pc);
  }
};

// After D, A, B and whether to keep the sums, reals have the signs of A and B. Halves then say whether A, if it is in
// shared memory, and B are transposed.
void decode_warpgroup_product(Decoder& decoder) {
  MatrixShape shape = take_matrix_shape(decoder);
  shape.m = rows_per_warp;
  const Type sums = decoder.take_type(), left = decoder.take_type(), right = decoder.take_type();
  if (decoder.take("sp") || left.bits < 8 || shape.k * left.bits != 256) decoder.refuse();
  const bool is_a_in_registers = decoder.operand(1).form == Operand::Form::list;
  const auto number = [&](size_t index, int64_t usual) {
    return index < decoder.operand_count() ? decoder.operand(index).value : usual;
  };
  const auto in_shared = [&](size_t index, const Type& type, size_t transposition) {
    return SharedMatrix{decoder.input(index, "b64"),
                        {decoder, type},
                        type.bits / 8,
                        number(transposition, 0) != 0,
                        decoder.access({.space = Space::shared}, AccessKind::load, swizzle_chunk_bytes)};
  };
  using Either = decltype(WarpgroupProduct::a);
  WarpgroupProduct product{
      shape,
      {decoder, 0, true, Fragment::Role::accumulator, shape, sums},
      is_a_in_registers ? Either(Fragment(decoder, 1, false, Fragment::Role::a, shape, left)) : in_shared(1, left, 6),
      in_shared(2, right, is_a_in_registers ? 6 : 7),
      decoder.input(3, "pred"),
      static_cast<double>(number(4, 1) * number(5, 1)),
      decoder.take("satfinite")};
  for (const Operand& part : decoder.parts(0)) product.sum_slots.push_back(decoder.symbols.slot_of(part));
  emit_for_whole_warp(decoder, product);
}

// ptxas orders the registers of a wgmma whether or not it has its wgmma.fence.
void decode_warpgroup_instruction(Decoder& decoder) {
  const std::string_view action = decoder.take_one_of({"mma_async", "fence", "commit_group", "wait_group"});
  if (action == "mma_async") return decode_warpgroup_product(decoder);
  if (action == "fence") return decode_hint(decoder);
  if (action == "commit_group")
    return emit_for_whole_warp(decoder, [](Warp& warp) { warp.cluster.warpgroups.commit(warp); });
  emit_for_whole_warp(decoder, [groups_left = static_cast<uint64_t>(decoder.operand(0).value), pc = decoder.pc()](
                                   Warp& warp) { warp.cluster.warpgroups.wait(warp, groups_left, pc); });
}

void decode_register_count(Decoder& decoder) {
  decoder.ignore({"inc", "dec", "u32"});
  emit_for_whole_warp(decoder, [registers = static_cast<uint64_t>(decoder.operand(0).value), pc = decoder.pc()](
                                   Warp& warp) { warp.cluster.warpgroups.set_registers(warp, registers, pc); });
}

}  // namespace

InstructionTable warpgroup_instructions() {
  return {{"wgmma", decode_warpgroup_instruction}, {"setmaxnreg", decode_register_count}};
}

}  // namespace warpsweep::emulator
