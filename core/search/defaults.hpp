// Where in a space a variant's defaults lie.
#pragma once

#include "plan/claim.hpp"
#include "plan/groups.hpp"

namespace warpsweep {

// Each of the slice's choices takes the value that `pins` gives its axis, or else its default. Where that is not among
// those swept, it takes the nearest. The point may not be legal.
Point nearest_to_defaults(const Slice& slice, const Pins& pins = {});

}  // namespace warpsweep
