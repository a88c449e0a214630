// The two ways to the PTX engine: a described benchmark's kernel, and the calls of a plugin's stand-in for CUDA's
// runtime.
#pragma once

#include "emulator/emulator.hpp"

namespace warpsweep::emulator {

// The engine must outlive it.
std::unique_ptr<LoadedKernel> load_ptx_kernel(Emulator& emulator, const DeviceCode& code, const std::string& symbol);

// The table's `self` must be an Emulator.
void offer_ptx_services(ws_emulator& table);

}  // namespace warpsweep::emulator
