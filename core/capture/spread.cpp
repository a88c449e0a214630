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
  // A struct's integers tell which element is which, whatever rounding does to its reals.
  const bool has_integers = !std::ranges::all_of(members_.types, &ElementType::is_real);
  for (size_t start = 0; start + layout.bytes <= one.size(); start += layout.bytes) {
    uint64_t hash = 0, other_hash = 0;
    for (size_t i = 0; i < members_.types.size(); ++i) {
      const ElementType& type = *members_.types[i];
      const uint64_t bits = bits_at(one, start + layout.offsets[i], type.bytes);
      const uint64_t other_bits = bits_at(other, start + layout.offsets[i], type.bytes);
      if (type.is_real()) add_reals(real_value(type, &bits), real_value(type, &other_bits));
      do_integers_differ_ |= !type.is_real() && bits != other_bits;
      if (type.is_real() && has_integers) continue;
      hash = random_bits(hash, bits);
      other_hash = random_bits(other_hash, other_bits);
    }
    digest_ += hash - other_hash;
  }
}

void Spread::add_reals(double one, double other) {
  if (std::isfinite(one)) largest_ = std::max(largest_, std::abs(one));
  if (one == other || (std::isnan(one) && std::isnan(other))) return;
  const double gap = std::abs(one - other);
  worst_ = std::isnan(gap) ? HUGE_VAL : std::max(worst_, gap);
}

Spread::Kind Spread::kind() const {
  if (!do_integers_differ_ && worst_ == 0) return Kind::none;
  if (digest_ == 0 && (do_integers_differ_ || std::ranges::all_of(members_.types, &ElementType::is_real)))
    return Kind::order;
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
