// Making sure that a launch gave the right answer, and did no harm.
#pragma once

#include "verify/fixture.hpp"

namespace warpsweep {

// A result is not what was expected.
class WrongResult : public CaseEnded {
 public:
  WrongResult(const std::string& message, double worst_error, bool only_rounding = false)
      : CaseEnded(Status::wrong, message), worst(worst_error), is_rounding(only_rounding) {}

  double worst;      // The largest error, as a share of what is allowed. Infinite for an error with no size.
  bool is_rounding;  // Every error is of rounding's size, and the message suggests a tolerance that would pass.
};

// Throws unless every result has an expectation or a check, or the benchmark has opted out.
void require_judges(const Fixture& fixture);
// A warning for each expectation whose tolerance is too wide to mean much.
std::vector<std::string> tolerance_warnings(const Fixture& fixture);

// The fewest further poisons that catch what the first launch's poison, `all_ones`, cannot.
std::vector<Poison> later_poisons(const Fixture& fixture);
void poison(const Fixture& fixture, BufferRole role, Poison poison);

// Each of these throws CaseEnded, as wrong, naming the buffer and the index.

// Checks that the guards are intact, and the inputs unchanged.
void verify_unharmed(Device& device, const Fixture& fixture);
// Checks that the results are as expected. Returns the largest error, as a share of what is allowed. `poison` is what
// the outputs held before the launch, if they were poisoned.
double verify_expectations(Device& device, const Fixture& fixture, std::optional<Poison> poison);
// Like `verify_expectations`, but from what `comparisons_of` found earlier. The results are gone by now, so the message
// says less.
double judge_differences(const Fixture& fixture, const std::vector<Difference>& differences);
std::vector<Comparison> comparisons_of(const Fixture& fixture);
void run_own_checks(Device& device, const Fixture& fixture, const ws_launch& launch);

double run_probe(Device& device, const Probe& probe, const ws_launch& launch);

}  // namespace warpsweep
