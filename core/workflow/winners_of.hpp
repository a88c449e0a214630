// For --winners-of: a plan of only the cases that won in an earlier run.
#pragma once

#include "plan/plan.hpp"

namespace warpsweep {

// Plans the winner of each of the run's problems, as the spec now has that case. If --set gives a parameter, the
// problems are the spec's instead, and one that the run did not sweep takes the nearest problem's winner. `variant` may
// be empty. Throws a UserError if a problem is left without a case.
Plan plan_winners_of(const std::filesystem::path& folder, const std::string& variant, Spec spec,
                     const std::vector<Plugin>& plugins, DeviceKind kind);

}  // namespace warpsweep
