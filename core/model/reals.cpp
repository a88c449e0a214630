#include "model/reals.hpp"

#include <algorithm>
#include <bit>

namespace warpsweep {
namespace {

constexpr unsigned double_fraction_bits = 52;
constexpr int double_bias = 1023;

// `rest` is what is cut off, and `half` is half of the last place that is kept.
bool rounds_away(Rounding rounding, bool is_negative, uint64_t kept, uint64_t rest, uint64_t half) {
  if (rounding == Rounding::nearest_even) return rest + kept % 2 > half;
  if (rounding == Rounding::nearest_away) return rest >= half;
  return rest != 0 && rounding == (is_negative ? Rounding::down : Rounding::up);
}

uint64_t low_bits(unsigned count) { return (uint64_t{1} << count) - 1; }

}  // namespace

uint32_t real_to_bits(RealFormat format, double value, Rounding rounding, bool stays_finite) {
  const auto [exponent_bits, fraction_bits, has_infinity] = format;
  const uint64_t nan = low_bits(exponent_bits + fraction_bits);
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
  encoded += rounds_away(rounding, is_negative, encoded, significand & low_bits(cut), uint64_t{1} << (cut - 1)) ? 1 : 0;

  const uint64_t largest = (has_infinity ? low_bits(exponent_bits) << fraction_bits : nan) - 1;
  if (encoded > largest) {
    const bool overflows = std::isinf(value) || rounds_away(rounding, is_negative, 0, 2, 1);
    encoded = overflows && !stays_finite ? largest + 1 : largest;
  }
  return static_cast<uint32_t>(encoded | (is_negative ? nan + 1 : 0));
}

}  // namespace warpsweep
