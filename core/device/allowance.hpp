// The one definition of "near enough", for the host and the GPU.
#pragma once

#include <cstdint>

#include "model/reals.hpp"

namespace warpsweep {

// A result's *scale* is how far the result moves when the inputs are jittered, divided by the jitter's relative size.
// For a sum, that is the root of the sum of the terms' squares. A scale is kept as the top 16 bits of a double, which
// sort as the scales do.
WARPSWEEP_HOST_DEVICE inline uint16_t packed_scale(double scale) {
  uint64_t bits = 0;
  memcpy(&bits, &scale, sizeof bits);
  return static_cast<uint16_t>(bits >> 48);
}
WARPSWEEP_HOST_DEVICE inline double unpacked_scale(uint16_t packed) {
  return NativeFormat<double, uint64_t>::value(uint64_t{packed} << 48);
}

// The rounding error that a long sum may have, given its scale. verify/sum_model.cpp chooses the numbers.
struct SumRounding {
  const uint16_t* scales = nullptr;  // One for each element, in the results' space. Null: only `least_scale` counts.
  double least_scale = 0;
  double typical_scale = 0, typical_ratio = 0;  // The ratio is a scale over its result's size.
  double per_scale = 0;                         // For terms of either sign, the error goes with the scale.
  // For terms of one sign, the error goes with the result. The result over its scale is then about the root of the
  // count of terms, up to `most_root`. Errors that cancel grow with that root, and errors that lean with its square.
  double most_root = 0, per_root = 0, per_term = 0, most_leaning = 0;
  // The terms' own rounding goes with the scale too, but counts for no more than the result or `largest_result`.
  double per_scale_of_terms = 0, largest_result = 0;

  // `size` is the expected value's magnitude. A size of up to `near_zero` may be what a ReLU left of a large sum.
  template <class Real>
  [[nodiscard]] WARPSWEEP_HOST_DEVICE Real allowed(Real size, Real near_zero, uint64_t index) const {
    const Real own = std::fmax(Real(scales != nullptr ? unpacked_scale(scales[index]) : 0), Real(least_scale));
    // A result may have hardly moved by chance. It then gets the typical scale, but at most so many times its own.
    constexpr Real most_luck = 16;
    const Real lifted = size <= near_zero ? Real(typical_scale) : std::fmin(Real(typical_scale), most_luck * own);
    const Real scale = std::fmax(std::fmax(own, lifted), Real(typical_ratio) * size);
    const Real root = std::fmin(size / own, Real(most_root));
    // Squaring would double the luck in a result's own root, so the typical root counts too.
    const Real steady_root = typical_ratio > 0 ? std::fmax(root, 1 / Real(typical_ratio)) : root;
    const Real leaning = std::fmin(Real(per_term) * steady_root * steady_root, Real(most_leaning));
    return Real(per_scale) * scale + size * (Real(per_root) * root + leaning) +
           Real(per_scale_of_terms) * std::fmin(scale, std::fmax(size, Real(largest_result)));
  }
};

// How far each number of a result may lie from the right answer. A stated tolerance sets only `tolerance`.
struct Allowance {
  Tolerance tolerance{};
  double least = 0;  // Every element is allowed at least this error.
  SumRounding sums{};

  template <class Real>
  [[nodiscard]] WARPSWEEP_HOST_DEVICE Real at(Real expected, uint64_t index) const {
    const Real size = std::abs(expected);
    Real allowed = static_cast<Real>(tolerance.absolute) + static_cast<Real>(tolerance.relative) * size;
    if (sums.per_scale > 0) allowed += sums.allowed(size, 16 * static_cast<Real>(least), index);
    return std::fmax(allowed, static_cast<Real>(least));
  }
};

}  // namespace warpsweep
