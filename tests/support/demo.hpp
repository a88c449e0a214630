// Plans of the made-up benchmarks.
#pragma once

#include "plan/plan.hpp"
#include "support/demo_plugins.hpp"
#include "support/fixtures.hpp"

namespace warpsweep::test {

inline Plan plan_of(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return make_plan(parse_spec(text, "s.yaml", overrides), demo_plugins(), DeviceKind::cuda);
}

}  // namespace warpsweep::test
