// Where warps wait, and for what, through CUPTI's sampling of the program counter.
#pragma once

#include "device/device.hpp"
#include "gpu/profiler/machine_code.hpp"

namespace warpsweep::cuda {

// Ends the name of a second count of each reason: of the samples in which the scheduler issued nothing.
constexpr std::string_view idle_suffix = "_not_issued";

// Returns each instruction's samples by CUPTI's stall reason. `seconds` is roughly one launch's time, and sets the
// sampling period. Throws CountersRefused.
std::map<MachineInstruction, Metrics> sample_stalls(double seconds, const Action& launch);

}  // namespace warpsweep::cuda
