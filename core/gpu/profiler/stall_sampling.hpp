// Where warps wait, and for what, through CUPTI's sampling of the program counter.
#pragma once

#include "device/device.hpp"
#include "gpu/profiler/machine_code.hpp"

namespace warpsweep::cuda {

// For each instruction, its samples as LineProfile::stalls has them. A launch takes about so many `seconds`.
// Throws CountersRefused.
std::map<MachineInstruction, Metrics> sample_stalls(double seconds, const Action& launch);

}  // namespace warpsweep::cuda
