#include "verify/tolerances.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace warpsweep {
namespace {

using Part = Expectation::Part;

std::string sdk_text(const Tolerance& tolerance) {
  return fmt::format("ws::Tolerance{{{:.3g}, {:.3g}}}", tolerance.absolute, tolerance.relative);
}

std::string spec_text(const Tolerance& tolerance) {
  return fmt::format("{{absolute: {:.3g}, relative: {:.3g}}}", tolerance.absolute, tolerance.relative);
}

// Whether many of these expected values would also pass as 0, or as each other.
bool is_too_wide(const Tolerance& tolerance, const std::vector<double>& expected) {
  const auto passes_as = [&](double actual, double value) {
    return std::abs(actual - value) <= tolerance.absolute + tolerance.relative * std::abs(value);
  };
  std::vector<double> values = expected;
  std::erase_if(values, [](double value) { return !std::isfinite(value) || value == 0; });
  size_t as_zero = 0, pairs = 0, as_other = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (passes_as(0, values[i])) ++as_zero;
    for (uint64_t partner = 0; partner < 4; ++partner) {
      const double other = values[random_bits(partner, i) % values.size()];
      if (other == values[i]) continue;
      ++pairs;
      if (passes_as(other, values[i])) ++as_other;
    }
  }
  constexpr size_t fewest_telling_pairs = 32;
  return 4 * as_zero > values.size() || (pairs >= fewest_telling_pairs && 2 * as_other > pairs);
}

// A sparse answer's sample may be all zeros. The answer's first element that is not zero then stands for the rest.
std::vector<double> telling_values(Device& device, const Expectation& expectation, const Part& part) {
  if (std::ranges::any_of(part.sample, [](double value) { return value != 0; })) return part.sample;
  const Comparison& comparison = part.comparison;
  const std::optional<uint64_t> first = device.compare({{expectation.answer()}}).front().first;
  if (!first) return {};
  const std::string number = read_number(device, comparison, expectation.answer(), *first / comparison.element_bytes);
  return {static_cast<double>(number_value(*comparison.number, number.data()))};
}

// Rounds up to one digit, so that a suggested tolerance is short to paste and still wide enough.
double rounded_up(double value) {
  if (value == 0) return 0;
  const double unit = std::pow(10.0, std::floor(std::log10(value)));
  return std::ceil(value / unit) * unit;
}

// Compares again, allowing an error of `share` times the element's size plus `share` times the typical size.
Difference compare_within(Device& device, const Part& part, double share) {
  Comparison comparison = part.comparison;
  comparison.allowance = {{share * part.typical() + comparison.number->least_tolerance, share}};
  return device.compare({comparison}).front();
}

// Coarse arithmetic leaves errors of a like size all over. A few errors that stand far out from the rest point to a
// bug.
bool is_small_and_spread(Device& device, const PartFinding& finding, double worst) {
  constexpr double like_size = 1.0 / 16;
  constexpr double at_least_one_in = 100;
  const ElementType& type = *finding.part->comparison.number;
  if (worst <= type.usual_epsilons * type.epsilon()) return true;
  // In results that are no sums, errors can grow within the kernel, as those of a rounded angle's sine do.
  const double most = type.rounding_epsilons * type.epsilon() * (finding.part->has_few_inputs.value_or(false) ? 16 : 1);
  return worst <= most && compare_within(device, *finding.part, like_size * worst).sums.failures * at_least_one_in >=
                              static_cast<double>(finding.expectation->compared_count());
}

// True if most of what a launch should do to the part could be left undone.
bool accepts_doing_nothing(Device& device, const PartFinding& finding, const Tolerance& tolerance) {
  const auto& [expectation, part, difference] = finding;
  if (is_too_wide(tolerance, telling_values(device, *expectation, *part))) return true;
  if (part->origin == nullptr) return false;
  Comparison untouched = part->comparison;
  untouched.actual.data = part->origin->first_contents() + expectation->index_in_buffer(0) * untouched.element_bytes;
  untouched.allowance = {tolerance};
  untouched.is_survey = true;
  const ErrorSums sums = device.compare({untouched}).front().sums;
  return 2 * sums.failures < sums.differing;
}

// A spec's tolerance holds for every real, so the suggestion must also suit the parts that pass now.
std::optional<Tolerance> tolerance_to_pass(Device& device, const Findings& findings) {
  constexpr double room = 2;
  Tolerance needed;
  Findings of_reals;
  for (const PartFinding& finding : findings) {
    const ElementType* type = finding.part->comparison.number;
    if (type == nullptr || !type->is_real()) {
      if (finding.fails()) return {};
      continue;
    }
    // NaN is expected only under a tolerance of 0, so no other would do.
    if (std::ranges::any_of(finding.part->sample, [](double value) { return std::isnan(value); })) return {};
    of_reals.push_back(finding);
    const double unit = type->usual_epsilons * type->epsilon();
    const double worst = unit * compare_within(device, *finding.part, unit).worst;
    if (!std::isfinite(worst) || (finding.fails() && !is_small_and_spread(device, finding, worst))) return {};
    if (worst == 0) continue;
    needed.absolute =
        std::max(needed.absolute, room * worst * (finding.part->typical() + type->least_tolerance / unit));
    needed.relative = std::max(needed.relative, room * worst);
  }
  needed = {rounded_up(needed.absolute), rounded_up(needed.relative)};
  const auto is_spoiled = [&](const PartFinding& finding) { return accepts_doing_nothing(device, finding, needed); };
  return std::ranges::any_of(of_reals, is_spoiled) ? std::nullopt : std::optional(needed);
}

}  // namespace

std::string stated_text(const Expectation& expectation, const Part& part) {
  const Tolerance& tolerance = part.comparison.allowance.tolerance;
  const bool is_stated =
      !part.has_default_tolerance && !part.is_quantised && (part.comparison.number->is_real() || !tolerance.is_exact());
  std::string limits = !is_stated ? "" : expectation.asked().is_described ? spec_text(tolerance) : sdk_text(tolerance);
  if (expectation.matched() == 1) return limits;
  return fmt::format("{}{}`matched: {:g}%`", limits, limits.empty() ? "" : " and ", 100 * expectation.matched());
}

std::optional<std::string> width_warning(Device& device, const Expectation& expectation) {
  for (const Part& part : expectation.parts()) {
    const Tolerance& tolerance = part.comparison.allowance.tolerance;
    if (part.has_default_tolerance || part.is_quantised || tolerance.is_exact()) continue;
    if (!is_too_wide(tolerance, telling_values(device, expectation, part))) continue;
    return fmt::format(
        "the tolerance is so wide that much of {} could be anything: {}; narrow it, or choose inputs that spread the "
        "values out",
        expectation.buffer().spec().label, stated_text(expectation, part));
  }
  return {};
}

std::string tolerance_advice(Device& device, const Findings& findings) {
  const std::optional<Tolerance> needed = tolerance_to_pass(device, findings);
  if (!needed) return "";
  const std::string start = "; the errors are small and spread out, so if a less exact result will do, ";
  const Expectation& expectation = *worst_failure(findings)->expectation;
  if (expectation.asked().is_described) {
    const bool is_in_measure = expectation.asked().by_spec.limits.has_value();
    return start + fmt::format("give {} `tolerance: {}`",
                               is_in_measure ? "`measure`" : "`" + expectation.buffer().spec().name + "`",
                               spec_text(*needed));
  }
  return start + fmt::format("add `measure: {{tolerance: {}}}` to the spec, or give expect() {}", spec_text(*needed),
                             sdk_text(*needed));
}

}  // namespace warpsweep
