// Profiles a launch with CUPTI: how busy each unit is, where warps wait, and what each source line moves.
#pragma once

#include "device/device.hpp"

namespace warpsweep::cuda {

// Both throw CountersRefused.

// Only kernels that are loaded after this have source lines.
void start_profiler(int ordinal);
// `prepare` comes before each of the many calls of `launch`, and both wait for their work. CUPTI allows it once in a
// process.
ProfiledLaunch profile_launch(int ordinal, const Action& prepare, const Action& launch);

}  // namespace warpsweep::cuda
