#include "verify/tolerances.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warpsweep {
namespace {

bool has_size(double value) { return std::isfinite(value) && value != 0; }

// Rounds up to one digit, so that a suggested tolerance is short to paste and still wide enough.
double rounded_up(double value) {
  if (value == 0) return 0;
  const double unit = std::pow(10.0, std::floor(std::log10(value)));
  return std::ceil(value / unit) * unit;
}

// Compares again, allowing an error of `share` times the element's size plus `share` times the typical size.
Difference compare_within(Device& device, const Expectation::Part& part, double share) {
  Comparison comparison = part.comparison;
  comparison.tolerance = {share * part.typical + comparison.real->least_tolerance, share};
  return device.compare({comparison}).front();
}

// Rounding leaves errors of a like size all over. A few errors that stand far out from the rest point to a bug.
bool is_rounding(Device& device, const Expectation::Part& part, double worst) {
  constexpr double like_size = 1.0 / 16;
  constexpr uint64_t at_least_one_in = 100;
  const ElementType& type = *part.comparison.real;
  if (worst <= type.usual_epsilons * type.epsilon()) return true;
  return worst <= type.rounding_epsilons * type.epsilon() &&
         compare_within(device, part, like_size * worst).failures * at_least_one_in >=
             part.comparison.actual.size / part.comparison.element_bytes;
}

}  // namespace

double typical_size(const std::vector<double>& values) {
  std::vector<double> sizes;
  for (const double value : values) {
    if (has_size(value)) sizes.push_back(std::abs(value));
  }
  std::ranges::sort(sizes);
  return sizes.empty() ? 0 : sizes[sizes.size() / 2];
}

Tolerance usual_tolerance(const ElementType& type, double typical) {
  return {std::max(type.typical_epsilons * type.epsilon() * typical, type.least_tolerance),
          type.usual_epsilons * type.epsilon()};
}

bool is_too_wide(const Tolerance& tolerance, const std::vector<double>& expected) {
  const auto passes_as = [&](double actual, double value) {
    return std::abs(actual - value) <= tolerance.absolute + tolerance.relative * std::abs(value);
  };
  size_t values = 0, as_zero = 0, pairs = 0, as_other = 0;
  for (const double value : expected) {
    if (!has_size(value)) continue;
    ++values;
    if (passes_as(0, value)) ++as_zero;
    for (const double other : expected) {
      if (other == value || !has_size(other)) continue;
      ++pairs;
      if (passes_as(other, value)) ++as_other;
    }
  }
  constexpr size_t fewest_telling_pairs = 50;
  return 4 * as_zero > values || (pairs >= fewest_telling_pairs && 2 * as_other > pairs);
}

std::optional<Tolerance> tolerance_for_rounding(Device& device, const std::vector<const Expectation*>& expectations) {
  constexpr double room = 2;
  Tolerance needed;
  for (const Expectation* expectation : expectations) {
    for (const Expectation::Part& part : expectation->parts()) {
      const bool fails = device.compare({part.comparison}).front().first.has_value();
      if (part.comparison.real == nullptr) {
        if (fails) return {};
        continue;
      }
      // A spec's tolerance holds for every real, so the suggestion must also suit the parts that pass now.
      const ElementType& type = *part.comparison.real;
      const double unit = type.usual_epsilons * type.epsilon();
      const double worst = unit * compare_within(device, part, unit).worst;
      if (!std::isfinite(worst) || (fails && !is_rounding(device, part, worst))) return {};
      if (worst == 0) continue;
      needed.absolute = std::max(needed.absolute, room * worst * (part.typical + type.least_tolerance / unit));
      needed.relative = std::max(needed.relative, room * worst);
    }
  }
  return Tolerance{rounded_up(needed.absolute), rounded_up(needed.relative)};
}

std::string sdk_text(const Tolerance& tolerance) {
  return fmt::format("ws::Tolerance{{{:.2g}, {:.2g}}}", tolerance.absolute, tolerance.relative);
}

std::string spec_text(const Tolerance& tolerance) {
  return fmt::format("{{absolute: {:.2g}, relative: {:.2g}}}", tolerance.absolute, tolerance.relative);
}

}  // namespace warpsweep
