#include "device/emulator/ptx/instructions/real_formats.hpp"

#include <algorithm>

#include "device/emulator/ptx/instructions/lanewise.hpp"

namespace warpsweep::ptx {
namespace {

constexpr unsigned double_fraction_bits = 52;
constexpr int double_bias = 1023;

// `rest` is what is cut off, and `half` is half of the last place that is kept.
bool rounds_away(Rounding rounding, bool is_negative, uint64_t kept, uint64_t rest, uint64_t half) {
  if (rounding == Rounding::nearest_even) return rest > half || (rest == half && kept % 2 == 1);
  if (rounding == Rounding::nearest_away) return rest >= half;
  return rest != 0 && rounding == (is_negative ? Rounding::down : Rounding::up);
}

}  // namespace

Rounding take_rounding(Decoder& decoder) {
  const std::string_view name = decoder.take_one_of({"rn", "rz", "rm", "rp", "rna"});
  if (name == "rz") return Rounding::toward_zero;
  if (name == "rm") return Rounding::down;
  if (name == "rp") return Rounding::up;
  return name == "rna" ? Rounding::nearest_away : Rounding::nearest_even;
}

RealFormat RealFormat::of(const Decoder& decoder, const Type& type) {
  static const std::map<std::string_view, RealFormat> formats{{"e4m3", {4, 3, false}}, {"e5m2", {5, 2}},
                                                              {"f16", {5, 10}},        {"bf16", {8, 7}},
                                                              {"tf32", f32_format},    {"f32", f32_format}};
  if (!formats.contains(type.element_name())) decoder.refuse();
  return formats.at(type.element_name());
}

double RealFormat::decode(uint64_t encoded) const {
  const uint64_t fraction = encoded & low_bits(fraction_bits);
  const uint64_t exponent = encoded >> fraction_bits & low_bits(exponent_bits);
  const double sign = (encoded >> (bits() - 1) & 1) != 0 ? -1 : 1;
  if (exponent == low_bits(exponent_bits) && (has_infinity || fraction == low_bits(fraction_bits)))
    return fraction == 0 ? sign * HUGE_VAL : std::copysign(double{NAN}, sign);
  const uint64_t last_place =
      std::max<uint64_t>(exponent, 1) + double_bias - low_bits(exponent_bits - 1) - fraction_bits;
  const auto significand = static_cast<int32_t>(exponent == 0 ? fraction : fraction | uint64_t{1} << fraction_bits);
  return sign * significand * std::bit_cast<double>(last_place << double_fraction_bits);
}

uint32_t RealFormat::encode(double value, Rounding rounding, bool stays_finite) const {
  const uint64_t nan = low_bits(bits() - 1);
  if (std::isnan(value)) return static_cast<uint32_t>(nan);
  const bool is_negative = std::signbit(value);
  const auto size = std::bit_cast<uint64_t>(std::abs(value));
  const int exponent = static_cast<int>(size >> double_fraction_bits) - double_bias;
  const int least_exponent = 1 - static_cast<int>(low_bits(exponent_bits - 1));
  const uint64_t significand =
      (size & low_bits(double_fraction_bits)) | (size != 0 ? uint64_t{1} << double_fraction_bits : 0);
  const unsigned cut = std::min(
      double_fraction_bits - fraction_bits + static_cast<unsigned>(std::max(0, least_exponent - exponent)), 63U);
  // The significand's leading bit adds one to the exponent's field, as a carry out of it does.
  uint64_t encoded =
      (static_cast<uint64_t>(std::max(0, exponent - least_exponent)) << fraction_bits) + (significand >> cut);
  if (rounds_away(rounding, is_negative, encoded, significand & low_bits(cut), uint64_t{1} << (cut - 1))) ++encoded;

  const uint64_t largest = (has_infinity ? low_bits(exponent_bits) << fraction_bits : nan) - 1;
  if (encoded > largest) {
    const bool overflows = std::isinf(value) || rounds_away(rounding, is_negative, 0, 2, 1);
    encoded = overflows && !stays_finite ? largest + 1 : largest;
  }
  return static_cast<uint32_t>(encoded | (is_negative ? nan + 1 : 0));
}

double rounded_to_odd(double sum, double error) {
  if (!std::isfinite(sum) || error == 0 || std::bit_cast<uint64_t>(sum) % 2 == 1) return sum;
  return std::nextafter(sum, error > 0 ? HUGE_VAL : -HUGE_VAL);
}

}  // namespace warpsweep::ptx
