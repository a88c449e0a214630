// Profiles a launch with CUPTI: how busy each unit is, where warps wait, and what each source line moves.
#pragma once

#include "device/device.hpp"

namespace warpsweep::cuda {

// Both functions throw CountersRefused.

// Only kernels that are loaded after this call get source lines.
void start_profiler(int ordinal);
// Calls `launch` many times, each after `prepare`. Both actions must wait for their work. CUPTI allows only one such
// profile in a process.
ProfiledLaunch profile_launch(int ordinal, const DeviceInfo& device, const Action& prepare, const Action& launch);

}  // namespace warpsweep::cuda
