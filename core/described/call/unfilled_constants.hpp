// Finding a __constant__ variable that a kernel reads and nothing fills.
#pragma once

#include "described/provider.hpp"

namespace warpsweep {

// Says which __constant__ the case's kernel reads, though the variable has no initial value and no buffer's `symbol`
// names it, and what to do about that. Empty if there is none.
std::string unfilled_constant_text(const DescribedProvider& provider, const Case& which);

}  // namespace warpsweep
