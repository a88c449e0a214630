// When each of a variant's kernels and copies ran.
#pragma once

#include "device/device.hpp"

namespace warpsweep {

// Launches once more, to record the timeline. The request's launch must mark its operations: see Launcher::marked.
Timeline take_timeline(Timer& timer, RoundRequest request);

}  // namespace warpsweep
