// Judging one number, and gathering the findings of many. The host and the GPU share this code.
#pragma once

#include <bit>
#include <type_traits>

#include "device/comparison.hpp"
#include "model/statistics.hpp"

namespace warpsweep {

template <class Whole>
struct IntegerFormat {
  using Real = double;
  using Bits = Whole;
  WARPSWEEP_HOST_DEVICE static double value(Bits bits) { return static_cast<double>(bits); }
};

// Calls `body` with a value of the format of this type.
template <class Body>
auto with_number_format(const ElementType& type, const Body& body) {
  if (type.is_real()) return with_real_format(type.encoding, body);
  const auto with_sign = [&]<class Signed>(Signed /*example*/) {
    return type.encoding == Encoding::signed_integer ? body(IntegerFormat<Signed>{})
                                                     : body(IntegerFormat<std::make_unsigned_t<Signed>>{});
  };
  return type.bytes == 1   ? with_sign(int8_t{})
         : type.bytes == 2 ? with_sign(int16_t{})
         : type.bytes == 4 ? with_sign(int32_t{})
                           : with_sign(int64_t{});
}

// |actual - expected|. That is infinite for NaN, and for an infinity, unless the two numbers match.
template <class Format>
WARPSWEEP_HOST_DEVICE typename Format::Real error_between(typename Format::Bits actual_bits,
                                                          typename Format::Bits expected_bits, NanMatches nan_matches) {
  using Real = typename Format::Real;
  if constexpr (std::is_same_v<Format, IntegerFormat<typename Format::Bits>>) {
    const auto gap = static_cast<uint64_t>(actual_bits) - static_cast<uint64_t>(expected_bits);
    return static_cast<Real>(actual_bits < expected_bits ? -gap : gap);
  } else {
    if (actual_bits == expected_bits && nan_matches != NanMatches::nothing) return 0;
    const Real actual = Format::value(actual_bits);
    const Real expected = Format::value(expected_bits);
    if (actual == expected || (nan_matches == NanMatches::any_nan && std::isnan(actual) && std::isnan(expected)))
      return 0;
    return std::isfinite(actual) && std::isfinite(expected) ? std::abs(actual - expected) : Real{HUGE_VALF};
  }
}

// A Difference, in a form that threads can gather with atomics: the first three fields by their maximum, and the rest
// by their sum. It starts as zeros.
struct DifferenceTally {
  static constexpr unsigned index_bits = 40;
  static constexpr size_t sum_count = sizeof(ErrorSums) / sizeof(double);

  unsigned long long inverted_first = 0;  // ~offset, so that the first offset is the largest and 0 means none.
  unsigned long long worst_bits = 0;      // Floats that are not negative sort as their bits do.
  unsigned long long worst_place = 0;     // The top bits of the worst failure's size, and then its index, inverted.
  unsigned long long digest = 0;
  ErrorSums sums{};

  [[nodiscard]] WARPSWEEP_HOST_DEVICE double& sum(size_t index) { return reinterpret_cast<double*>(&sums)[index]; }

  // Judges the number of element `index`.
  template <class Format>
  WARPSWEEP_HOST_DEVICE void add(const Comparison& comparison, uint64_t index, typename Format::Bits actual_bits,
                                 typename Format::Bits expected_bits) {
    using Real = typename Format::Real;
    const Real error = error_between<Format>(actual_bits, expected_bits, comparison.nan_matches);
    if (error == 0 && !comparison.is_survey) return;
    if (comparison.only != nullptr && comparison.only[index] == std::byte{0}) return;
    const Real expected = Format::value(expected_bits);
    const Real allowed = std::isfinite(expected) ? comparison.allowance.at(expected, index) : 0;
    const bool fails = error > allowed || std::isinf(error);
    if (error > 0) {
      constexpr float just_above_one = 1 + 0x1p-23F;
      const auto share = static_cast<float>(error / allowed);
      raise(worst_bits, bits_of(fails ? fmaxf(share, just_above_one) : fminf(share, 1)));
      if (fails) add_failure(comparison, index, allowed > 0 ? share : static_cast<float>(error), std::isinf(error));
    }
    if (!comparison.is_survey) return;
    if (const uint64_t stretch = comparison.survey.stretch; stretch > 0) {
      const uint64_t seed = random_bits(0, index / stretch);
      digest += random_bits(seed, static_cast<uint64_t>(actual_bits)) -
                random_bits(seed, static_cast<uint64_t>(expected_bits));
    }
    if (std::isinf(error) || !std::isfinite(expected)) return;
    const Real actual = Format::value(actual_bits);
    add_error(index, actual, expected, allowed, static_cast<Real>(comparison.survey.typical), fails);
    if (const std::byte* first = comparison.survey.first_contents; first != nullptr) {
      const auto* bits = first + index * comparison.element_bytes + comparison.number_offset;
      add_change(Format::value(*reinterpret_cast<const typename Format::Bits*>(bits)), actual, expected,
                 comparison.survey);
    }
  }

  WARPSWEEP_HOST_DEVICE void add(DifferenceTally other) {
    raise(inverted_first, other.inverted_first);
    raise(worst_bits, other.worst_bits);
    raise(worst_place, other.worst_place);
    digest += other.digest;
    for (size_t i = 0; i < sum_count; ++i) sum(i) += other.sum(i);
  }

  [[nodiscard]] Difference difference() const {
    return {inverted_first != 0 ? std::optional<uint64_t>(~inverted_first) : std::nullopt,
            std::bit_cast<float>(static_cast<uint32_t>(worst_bits)), ~worst_place & index_mask, sums, digest};
  }

 private:
  static constexpr uint64_t index_mask = (uint64_t{1} << index_bits) - 1;

  WARPSWEEP_HOST_DEVICE static void raise(unsigned long long& most, unsigned long long value) {
    if (value > most) most = value;
  }
  WARPSWEEP_HOST_DEVICE static uint32_t bits_of(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
  }

  WARPSWEEP_HOST_DEVICE void add_failure(const Comparison& comparison, uint64_t index, float size, bool is_unbounded) {
    raise(inverted_first, ~(index * comparison.element_bytes + comparison.number_offset));
    raise(worst_place, uint64_t{bits_of(size) >> (index_bits - 33)} << index_bits | (~index & index_mask));
    sums.failures += 1;
    if (is_unbounded) sums.unbounded += 1;
  }

  template <class Real>
  WARPSWEEP_HOST_DEVICE void add_error(uint64_t index, Real actual, Real expected, Real allowed, Real typical,
                                       bool fails) {
    const Real size = std::abs(expected) + typical;
    if (allowed > 0) sums.allowed += std::fmin(allowed / size, Real{1});
    if (actual == expected) return;
    const Real error = std::abs(actual - expected);
    sums.error += std::fmin(error / size, Real{1});
    sums.differing += 1;
    sums.outward += std::abs(actual) > std::abs(expected) ? 1 : -1;
    sums.upward += actual > expected ? 1 : -1;
    if (!fails) return;
    const Real wrongness = error / (std::abs(actual) + size);
    sums.wrongness += wrongness;
    sums.signature += (random_bits(0, index) % 2 == 0) == (actual > expected) ? wrongness : -wrongness;
  }

  // An answer that is added to zeros may be nothing but rounding, so there only a number that stays 0 is undone.
  template <class Real>
  WARPSWEEP_HOST_DEVICE void add_change(Real first, Real actual, Real expected, const Survey& survey) {
    const Real step = std::abs(expected - first);
    if (!std::isfinite(step) || step <= Real(survey.least_step) * std::abs(expected)) return;
    sums.changed += 1;
    sums.undone += first == 0 ? Real(actual == 0 ? 1 : 0) : std::fmin(std::abs(actual - expected) / step, Real{2});
    if (first == 0 || step <= Real(survey.clear_step) * std::abs(expected)) return;
    sums.clear_steps += 1;
    if (actual == first) sums.stuck += 1;
  }
};

}  // namespace warpsweep
