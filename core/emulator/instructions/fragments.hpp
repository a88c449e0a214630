// A matrix that is spread over the registers of a warp, for the tensor cores.
#pragma once

#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/real_formats.hpp"

namespace warpsweep::emulator {

// D (m by n) is A (m by k) times B (k by n), plus C.
struct MatrixShape {
  unsigned m = 0, n = 0, k = 0;
};
// Takes a modifier such as m16n8k16.
MatrixShape take_matrix_shape(Decoder& decoder);

// Reads the elements of a matrix. A double holds any of them exactly.
class ElementReader {
 public:
  ElementReader(const Decoder& decoder, const Type& type);

  [[nodiscard]] double operator()(uint64_t bits) const {
    return !type_.is_real()   ? static_cast<double>(static_cast<int64_t>(extended(bits, type_.bits, type_.is_signed())))
           : type_.bits == 64 ? std::bit_cast<double>(bits)
                              : real_from_bits(format, bits & used_bits_);
  }

  RealFormat format{};

 private:
  Type type_;
  uint64_t used_bits_;
};

// Maps a matrix's elements to lanes and registers. The matrix is made of tiles of eight rows, taken downwards and then
// across. Each row of a tile belongs to four lanes, and each lane has `run` neighbouring elements. B is held
// transposed, as n by k. A lane's elements past `distinct_elements` repeat its first ones.
class Fragment {
 public:
  enum class Role : uint8_t { a, b, accumulator };
  struct Position {
    unsigned row = 0, column = 0;
  };

  // `operand` is the index of the operand that lists the fragment's registers.
  Fragment(Decoder& decoder, size_t operand, bool is_output, Role role, const MatrixShape& shape, const Type& type);

  [[nodiscard]] Position position_of(unsigned lane, unsigned element) const {
    const unsigned tile = element % distinct_elements / run;
    return {lane / 4 + 8 * (tile % (rows / 8)), (tile / (rows / 8) * 4 + lane % 4) * run + element % run};
  }
  [[nodiscard]] uint64_t get(const Registers& registers, unsigned lane, unsigned element) const;
  void set(Registers& registers, unsigned lane, unsigned element, uint64_t bits) const;

  // `matrix` is the whole matrix, row by row.
  void read(const Registers& registers, double* matrix) const;
  void write(Registers& registers, const double* matrix, bool saturates) const;

  Type type;
  unsigned rows = 0, columns = 0, run = 0;
  unsigned elements = 0, distinct_elements = 0;  // In each lane.

 private:
  ElementReader value_of_;
  unsigned per_register_ = 1;
  std::vector<Slot> slots_;
};

// No fragment has more elements.
constexpr unsigned most_matrix_elements = 4096;

}  // namespace warpsweep::emulator
