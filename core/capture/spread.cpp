#include "capture/spread.hpp"

#include <cmath>
#include <cstring>

#include "model/statistics.hpp"

namespace warpsweep::capture {
namespace {

template <class Format>
double real_at(std::string_view bytes, size_t at) {
  typename Format::Bits bits{};
  std::memcpy(&bits, &bytes[at], sizeof bits);
  return Format::value(bits);
}

uint64_t bits_at(std::string_view bytes, size_t at, size_t count) {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[at], count);
  return bits;
}

}  // namespace

bool Members::has_nan_in(std::string_view elements) const {
  const StructLayout layout = layout_of(types);
  bool has_nan = false;
  for (size_t i = 0; i < types.size(); ++i) {
    if (!types[i]->is_real()) continue;
    with_real_format(types[i]->encoding, [&]<class Format>(Format /*format*/) {
      for (size_t at = layout.offsets[i]; at + types[i]->bytes <= elements.size(); at += layout.bytes)
        has_nan |= std::isnan(real_at<Format>(elements, at));
    });
  }
  return has_nan;
}

void Spread::add(std::string_view one, std::string_view other) {
  if (one == other) return;
  const StructLayout layout = layout_of(members_.types);
  for (size_t i = 0; i < members_.types.size(); ++i) {
    const ElementType& type = *members_.types[i];
    for (size_t at = layout.offsets[i]; at + type.bytes <= one.size(); at += layout.bytes) {
      const uint64_t bits = bits_at(one, at, type.bytes), other_bits = bits_at(other, at, type.bytes);
      const double value = type.is_real() ? real_value(type, &bits) : 0;
      if (std::isfinite(value)) largest_ = std::max(largest_, std::abs(value));
      if (bits == other_bits || (std::isnan(value) && std::isnan(real_value(type, &other_bits)))) continue;
      digest_ += random_bits(i, bits) - random_bits(i, other_bits);
      do_integers_differ_ |= !type.is_real();
      const double gap = type.is_real() ? std::abs(value - real_value(type, &other_bits)) : 0;
      worst_ = std::isnan(gap) ? HUGE_VAL : std::max(worst_, gap);
    }
  }
}

Spread::Kind Spread::kind() const {
  if (!do_integers_differ_ && worst_ == 0) return Kind::none;
  if (digest_ == 0) return Kind::order;
  const double most_share = members_.has_narrow_reals() ? 0.1 : 0.02;
  return !do_integers_differ_ && worst_ <= most_share * largest_ ? Kind::rounding : Kind::chaos;
}

bool Spread::is_within(const Spread& noise) const {
  constexpr double leeway = 16, least_share = 1e-6;
  if (kind() == Kind::none || noise.kind() == Kind::chaos) return true;
  if (noise.kind() == Kind::order) return kind() == Kind::order;
  return !do_integers_differ_ && worst_ <= std::max(leeway * noise.worst_, least_share * largest_);
}

}  // namespace warpsweep::capture
