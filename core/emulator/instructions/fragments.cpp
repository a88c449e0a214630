#include "emulator/instructions/fragments.hpp"

#include <algorithm>

#include "model/regex.hpp"

namespace warpsweep::emulator {

MatrixShape take_matrix_shape(Decoder& decoder) {
  static const Regex pattern("m(8|16|32|64)n([1-9][0-9]{0,2})k(4|8|16|32|64)");
  const std::string text = decoder.take_starting("m");
  std::smatch found;
  if (!std::regex_match(text, found, pattern)) decoder.refuse();
  const auto side = [&](size_t i) { return static_cast<unsigned>(std::stoul(found.str(i))); };
  return {side(1), side(2), side(3)};
}

ElementReader::ElementReader(const Decoder& decoder, const Type& type)
    : type_(type), used_bits_(type.name == "tf32" ? ~low_bits(tf32_unused_bits) : UINT64_MAX) {
  if (type.bits < 4 || type.elements > 1) decoder.refuse();
  if (type.is_real() && type.bits < 64) format = format_of(decoder, type);
}

Fragment::Fragment(Decoder& decoder, size_t operand, bool is_output, Role role, const MatrixShape& shape,
                   const Type& type)
    : type(type),
      rows(role == Role::b ? shape.n : shape.m),
      columns(role == Role::accumulator ? shape.n : shape.k),
      value_of_(decoder, type) {
  per_register_ = std::max(1U, 32 / type.bits);
  run = role == Role::accumulator ? 2 : per_register_;
  for (const Operand& part : decoder.parts(operand))
    slots_.push_back(is_output ? decoder.output(part, type.bits > 32) : decoder.input(part, type));
  elements = static_cast<unsigned>(slots_.size()) * per_register_;
  distinct_elements = rows * columns / warp_size;
  // Volta's m8n8k4 of halves has another layout.
  if (rows % 8 != 0 || columns % (4 * run) != 0 || rows * columns > most_matrix_elements) decoder.refuse();
  if (elements % distinct_elements != 0) decoder.fail("has a list of the wrong length");
}

uint64_t Fragment::get(const Registers& registers, unsigned lane, unsigned element) const {
  return registers.get(slots_[element / per_register_], lane) >> element % per_register_ * type.bits &
         low_bits(type.bits);
}

void Fragment::set(Registers& registers, unsigned lane, unsigned element, uint64_t bits) const {
  const Slot slot = slots_[element / per_register_];
  const unsigned shift = element % per_register_ * type.bits;
  const uint64_t mask = low_bits(type.bits) << shift;
  registers.set(slot, lane, (registers.get(slot, lane) & ~mask) | (bits << shift & mask));
}

void Fragment::read(const Registers& registers, double* matrix) const {
  for (unsigned element = 0; element < distinct_elements; ++element) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const auto [row, column] = position_of(lane, element);
      matrix[row * columns + column] = value_of_(get(registers, lane, element));
    }
  }
}

// PTX does not say how a sum is rounded. Published tests of tensor cores find that f32 sums are truncated.
void Fragment::write(Registers& registers, const double* matrix, bool saturates) const {
  const Rounding rounding = type.bits == 32 ? Rounding::toward_zero : Rounding::nearest_even;
  const auto encode = [&](double value) -> uint64_t {
    if (type.is_real())
      return type.bits == 64 ? std::bit_cast<uint64_t>(value) : real_to_bits(value_of_.format, value, rounding);
    const auto whole = static_cast<int64_t>(value);
    return saturates ? saturated(whole, type.bits, true) : static_cast<uint64_t>(whole);
  };
  for (unsigned element = 0; element < elements; ++element) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const auto [row, column] = position_of(lane, element);
      set(registers, lane, element, encode(matrix[row * columns + column]));
    }
  }
}

}  // namespace warpsweep::emulator
