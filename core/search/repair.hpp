// Moving a point until it passes its conditions.
//
// Each function takes what it uses from `work`, as a Listing does. A condition that cannot be evaluated does not pass.
#pragma once

#include "plan/binding.hpp"
#include "plan/groups.hpp"
#include "search/random.hpp"

namespace warpsweep {

bool passes_all(Binding& binding, const std::vector<size_t>& conditions, double& work);

// Moves one choice to where the conditions come nearest to passing, and says whether they then pass. Of equally good
// values it takes a near one. With `a == 2 * b` it finds a's one value among a million in about a hundred tries.
bool solve_for(Binding& binding, size_t choice, const std::vector<size_t>& conditions, Random& random, double& work);

// Solves for one of the group's choices after another, never the `kept` one, and soon gives up.
bool repair(Binding& binding, const Group& group, std::optional<size_t> kept, Random& random, double& work);

}  // namespace warpsweep
