#include "verify/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "verify/tolerances.hpp"

namespace warpsweep {
namespace {

// A GPU adds a survey's sums up in no fixed order, so their last digits mean nothing.
double shortened(double value) { return std::stod(fmt::format("{:.3e}", std::isnormal(value) ? value : 0)); }

Lean lean_of(const ErrorSums& sums, double count) {
  constexpr double fewest = 32, nearly_all = 0.9;
  if (sums.differing < std::max(fewest, count / 16)) return Lean::none;
  if (std::abs(sums.outward) >= nearly_all * sums.differing) return sums.outward > 0 ? Lean::outward : Lean::inward;
  if (std::abs(sums.upward) >= nearly_all * sums.differing) return sums.upward > 0 ? Lean::up : Lean::down;
  return Lean::none;
}

Accuracy accuracy_of_part(const PartFinding& finding) {
  const auto& [expectation, part, difference] = finding;
  Accuracy accuracy{.buffer = expectation->buffer().spec().label,
                    .is_from_reference = expectation->is_from_reference()};
  const ElementType* type = part->comparison.number;
  if (type == nullptr) return accuracy;
  const auto count = static_cast<double>(expectation->compared_count());
  accuracy.tolerance = stated_text(*expectation, *part);
  accuracy.epsilon = type->is_real() ? type->epsilon() : 0;
  accuracy.mean = shortened(difference.sums.error / count);
  accuracy.allowed = shortened(difference.sums.allowed / count);
  accuracy.worst = shortened(std::min<double>(difference.worst, 1e30));
  accuracy.lean = lean_of(difference.sums, count);
  return accuracy;
}

}  // namespace

double PartFinding::worst() const {
  return difference.first && part->comparison.number == nullptr ? HUGE_VAL : difference.worst;
}

// A stated tolerance may be meant for a coarse kernel, so there only a result that is no nearer at all fails. A few
// numbers may round the other way by chance.
bool PartFinding::is_undone() const {
  constexpr double by_chance = 2;
  const ErrorSums& sums = difference.sums;
  if (!part->has_default_tolerance || expectation->matched() < 1) return sums.undone > 0.9 * sums.changed + by_chance;
  return sums.undone > sums.changed / 4 + by_chance || sums.stuck > sums.clear_steps / 64 + by_chance;
}

bool PartFinding::drifts() const {
  constexpr double most_epsilons = 16;
  const auto count = static_cast<double>(expectation->compared_count());
  return part->has_few_inputs.value_or(false) && 2 * difference.sums.differing > count &&
         lean_of(difference.sums, count) != Lean::none &&
         difference.sums.error / count > most_epsilons * part->comparison.number->epsilon();
}

std::vector<Comparison> comparisons_of(const std::vector<Expectation*>& expectations) {
  std::vector<Comparison> comparisons;
  for (const Expectation* expectation : expectations) {
    for (const Expectation::Part& part : expectation->parts()) comparisons.push_back(part.comparison);
  }
  return comparisons;
}

Findings findings_from(const std::vector<Expectation*>& expectations, const std::vector<Difference>& differences) {
  Findings findings;
  for (const Expectation* expectation : expectations) {
    for (const Expectation::Part& part : expectation->parts())
      findings.push_back({expectation, &part, differences.at(findings.size())});
  }
  return findings;
}

Findings compare_results(Device& device, const std::vector<Expectation*>& expectations, bool is_survey) {
  for (const Expectation* expectation : expectations) expectation->arrange();
  std::vector<Comparison> comparisons = comparisons_of(expectations);
  for (Comparison& comparison : comparisons) comparison.is_survey = is_survey;
  return findings_from(expectations, device.compare(comparisons));
}

const PartFinding* worst_failure(const Findings& findings) {
  const PartFinding* worst = nullptr;
  for (const PartFinding& finding : findings) {
    if (finding.fails() && (worst == nullptr || finding.worst() > worst->worst())) worst = &finding;
  }
  return worst;
}

double worst_error_in(const Findings& findings) {
  double worst = 0;
  for (const PartFinding& finding : findings) worst = std::max(worst, finding.worst());
  return worst;
}

bool may_be_rounding(const Findings& findings) {
  const auto is_beyond_rounding = [](const PartFinding& finding) {
    return finding.fails() && (!finding.part->has_default_tolerance || finding.difference.sums.unbounded > 0);
  };
  return worst_failure(findings) != nullptr && std::ranges::none_of(findings, is_beyond_rounding);
}

// A buffer with several parts is described by the part with the largest mean error.
std::vector<Accuracy> accuracy_of(const Findings& findings) {
  std::vector<Accuracy> all;
  for (const PartFinding& finding : findings) {
    if (finding.expectation->compared_count() == 0) continue;
    Accuracy accuracy = accuracy_of_part(finding);
    const auto known = std::ranges::find(all, accuracy.buffer, &Accuracy::buffer);
    if (known == all.end()) {
      all.push_back(std::move(accuracy));
    } else if (accuracy.mean > known->mean) {
      *known = std::move(accuracy);
    }
  }
  return all;
}

std::optional<Fingerprint> fingerprint_of(const PartFinding& finding) {
  const ErrorSums& sums = finding.difference.sums;
  if (sums.wrongness == 0) return {};
  return Fingerprint{shortened(sums.wrongness), shortened(sums.signature / sums.wrongness * std::sqrt(sums.failures))};
}

}  // namespace warpsweep
