// What comparing a launch's results with their expectations found.
#pragma once

#include "verify/expectation.hpp"

namespace warpsweep {

// The comparison of one part of one expectation.
struct PartFinding {
  const Expectation* expectation = nullptr;
  const Expectation::Part* part = nullptr;
  Difference difference{};

  [[nodiscard]] bool fails() const { return expectation->fails(*part, difference); }
  // The largest error, as a share of what is allowed. Infinite for wrong bits, whose error has no size.
  [[nodiscard]] double worst() const;
  // From a survey. True if the numbers may pass one by one, but as a whole lie little nearer the answer than what
  // they are a step away from, or if a part of them was left as it was.
  [[nodiscard]] bool is_undone() const;
  // From a survey. True if the results are no long sums, and yet their errors all lean one way, by far more than a few
  // roundings. A small term is then missing, such as an optimizer's weight decay.
  [[nodiscard]] bool drifts() const;
};
using Findings = std::vector<PartFinding>;

// A comparison for each part, in the order of Findings.
std::vector<Comparison> comparisons_of(const std::vector<Expectation*>& expectations);
Findings findings_from(const std::vector<Expectation*>& expectations, const std::vector<Difference>& differences);
// Compares the results that are now on the device.
Findings compare_results(Device& device, const std::vector<Expectation*>& expectations, bool is_survey);

// The failing finding with the worst error, or null.
const PartFinding* worst_failure(const Findings& findings);
double worst_error_in(const Findings& findings);
// Whether something fails, and `learn_rounding` could excuse all that does.
bool may_be_rounding(const Findings& findings);

// Both are for a survey's findings.
std::vector<Accuracy> accuracy_of(const Findings& findings);
std::optional<Fingerprint> fingerprint_of(const PartFinding& finding);

}  // namespace warpsweep
