// Tells whether two cases of a described variant are one and the same launch.
#pragma once

#include "described/provider.hpp"

namespace warpsweep {

// A hash of the kernel's PTX with all that it calls and reads, its arguments, its scratch buffers, and the shape in
// `outcome`. Empty for a cubin, which has no PTX.
std::string hash_of_launch(const DescribedProvider& provider, const Case& which, const Outcome& outcome);

}  // namespace warpsweep
