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
  bool is_unplanned = false;  // It needs a case that the plan lacks.
};

// What a selector found: an `ok` record, or else the ruling on any comparison that reads it.
struct Selection {
  std::shared_ptr<const Record> record;
  Ruling otherwise{};
};

// There is a selection for each of the claim's selectors. `params` are those that it does not pin.
Ruling rule(const Claim& claim, const std::vector<Selection>& selections, const Settings& params);

}  // namespace warpsweep
