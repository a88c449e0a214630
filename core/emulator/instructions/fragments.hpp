// A matrix that is spread over the registers of a warp, for the tensor cores.
#pragma once

#include "emulator/instructions/real_formats.hpp"

namespace warpsweep::emulator {

// D (m by n) is A (m by k) times B (k by n), plus C.
struct MatrixShape {
  unsigned m = 0, n = 0, k = 0;
};
// Takes a modifier such as m16n8k16.
MatrixShape take_matrix_shape(Decoder& decoder);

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

  // `matrix` is the whole matrix, row by row. A double holds any element exactly.
  void read(const Registers& registers, double* matrix) const;
  void write(Registers& registers, const double* matrix, bool saturates) const;

  Type type;
  unsigned rows = 0, columns = 0, run = 0;
  unsigned elements = 0, distinct_elements = 0;  // In each lane.

 private:
  RealFormat format_;
  unsigned per_register_ = 1;
  std::vector<Slot> slots_;
};

// No fragment has more elements.
constexpr unsigned most_matrix_elements = 1024;

}  // namespace warpsweep::emulator
