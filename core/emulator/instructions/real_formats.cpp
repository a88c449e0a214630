#include "emulator/instructions/real_formats.hpp"

#include <algorithm>

#include "model/element_type.hpp"

namespace warpsweep::emulator {

Rounding take_rounding(Decoder& decoder) {
  const std::string_view name = decoder.take_one_of({"rn", "rz", "rm", "rp", "rna"});
  if (name == "rz") return Rounding::toward_zero;
  if (name == "rm") return Rounding::down;
  if (name == "rp") return Rounding::up;
  return name == "rna" ? Rounding::nearest_away : Rounding::nearest_even;
}

RealFormat format_of(const Decoder& decoder, const Type& type) {
  const ElementType* element = find_element_type(type.element_name() == "tf32" ? "f32" : type.element_name());
  if (element == nullptr || element->format.fraction_bits == 0) decoder.refuse();
  return element->format;
}

double rounded_to_odd(double sum, double error) {
  if (!std::isfinite(sum) || error == 0 || std::bit_cast<uint64_t>(sum) % 2 == 1) return sum;
  return std::nextafter(sum, error > 0 ? HUGE_VAL : -HUGE_VAL);
}

}  // namespace warpsweep::emulator
