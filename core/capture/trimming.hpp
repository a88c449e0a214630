// Cutting an allocator's blocks down to the arrays that a launch uses.
#pragma once

#include "capture/replay.hpp"

namespace warpsweep::capture {

// Lays the replay out in as little memory as still gives its answers, with a piece for each array that can stand alone.
// Overwriting memory suggests where to cut, and a launch with unmapped pages at the cuts decides.
void trim(Replay& replay);

}  // namespace warpsweep::capture
