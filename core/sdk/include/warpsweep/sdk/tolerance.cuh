// How near to the right answer a result must be.
#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <type_traits>

#include "numbers.cuh"

namespace ws {

// A number passes when |actual - expected| <= absolute + relative * |expected|.
struct Tolerance {
  double absolute = 0, relative = 0;
};
// Under it, NaN passes where NaN is expected.
constexpr Tolerance exactly{};

// For Setup::compare.
struct Comparing {
  double matched = 1;    // The share of the elements that must pass.
  size_t unordered = 0;  // Each stretch of so many elements may be in any order. `true`: the whole buffer.
  // Whether element i is compared. It runs after `setup` has returned: capture `this`, not locals.
  std::function<bool(size_t)> only{};
};

// For results of type T that each add up `terms` values of up to about `term_size`, in any order, in an Accumulator.
//
// Each addition rounds its partial sum, and those errors add up like a random walk. With terms of either sign the
// partial sums grow as sqrt(terms), whatever the result comes to: that is the absolute part. With terms of one sign
// they grow with the result: that is the relative part, to which the result's own rounding is added.
template <class T, class Accumulator = std::conditional_t<detail::is_narrow_real<T>, float, T>>
Tolerance sum_tolerance(size_t terms, double term_size = 1) {
  static_assert(detail::is_real<T> && detail::is_real<Accumulator>,
                "sum_tolerance<T>() takes a type of real: for a float4, that is float");
  const double rounding = detail::epsilon<Accumulator>();
  return {2 * rounding * double(terms) * std::abs(term_size),
          rounding * std::sqrt(double(terms)) + detail::epsilon<T>()};
}

}  // namespace ws
