// Where warps wait, and for what, through CUPTI's sampling of the program counter.
#pragma once

#include "device/device.hpp"
#include "gpu/profiler/machine_code.hpp"

namespace warpsweep::cuda {

// Returns each instruction's samples by stall reason, as in LineProfile::stalls. `seconds` is roughly one launch's
// time, and sets the sampling period. Throws CountersRefused.
std::map<MachineInstruction, Metrics> sample_stalls(double seconds, const Action& launch);

}  // namespace warpsweep::cuda
