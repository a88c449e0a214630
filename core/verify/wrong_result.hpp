// The exception for a result that is not what was expected, and its message.
#pragma once

#include "verify/findings.hpp"

namespace warpsweep {

class WrongResult : public CaseEnded {
 public:
  struct Facts {
    double worst = HUGE_VAL;  // The largest error, as a share of what is allowed. Infinite for an error with no size.
    bool has_advice = false;  // The message suggests a tolerance that would pass.
    bool contradicts_reference = false;  // The result was written, and differs from what the reference left.
    std::optional<Fingerprint> fingerprint{};
    std::vector<Accuracy> accuracy{};
    bool is_unwritten = false;  // The worst element still holds its poison.
  };

  WrongResult(const std::string& message, const Facts& its_facts)
      : CaseEnded(Status::wrong, message), facts(its_facts) {}

  Facts facts;
};

// Throws `ended` again, with text before and after its message. A WrongResult stays one.
[[noreturn]] void rethrow_with(const std::string& before, const CaseEnded& ended, const std::string& after = "");

// Throws WrongResult unless the results pass. They must still be on the device. `poison` is what the outputs held
// before the launch, if they were poisoned. `accuracy` goes into the exception.
void require_right(Device& device, const Findings& findings, std::optional<Poison> poison,
                   const std::vector<Accuracy>& accuracy);

// For a failure whose results are gone, as those of a timed round are. The message says less.
WrongResult past_failure(const PartFinding& finding);

}  // namespace warpsweep
