// What each machine instruction does to memory, through CUPTI's SASS metrics.
#pragma once

#include "device/device.hpp"
#include "gpu/profiler/machine_code.hpp"

namespace warpsweep::cuda {

// Sums over the warps that ran one instruction.
struct InstructionCounts {
  uint64_t warps = 0;
  uint64_t lanes = 0, working_lanes = 0;  // Active lanes, and active lanes whose predicate was true.
  uint64_t sectors = 0, least_sectors = 0, local_sectors = 0;
  uint64_t wavefronts = 0, least_wavefronts = 0;
  uint64_t global_stores = 0, shared_stores = 0, atomics = 0;
};

// CUPTI patches the kernels to count, which makes them many times slower. Throws CountersRefused.
std::map<MachineInstruction, InstructionCounts> count_instructions(int ordinal, const Action& launch);

}  // namespace warpsweep::cuda
