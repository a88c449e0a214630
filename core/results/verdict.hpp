// Whether a claim is true of particular cases.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/record.hpp"
#include "plan/claim.hpp"

namespace warpsweep {

// From best to worst.
enum class Verdict { holds, not_judged, fails };
constexpr std::array<std::string_view, 3> verdict_names{"holds", "not judged", "fails"};

struct Ruling {
  Verdict verdict = Verdict::not_judged;
  std::string grounds;        // The claim with its numbers put in, or why there are none.
  bool is_unplanned = false;  // True if the claim needs a case that the plan lacks.
};

// What one of a claim's selectors found: an `ok` record, or else the ruling for any comparison that uses the selector.
struct Selection {
  std::shared_ptr<const Record> record;
  Ruling otherwise{};
};

// `selections` is parallel to the claim's selectors. `params` are the parameters that the claim does not pin.
Ruling rule(const Claim& claim, const std::vector<Selection>& selections, const Settings& params);

}  // namespace warpsweep
