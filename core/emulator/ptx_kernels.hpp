// The two ways that a kernel reaches the emulator: loaded for a benchmark that the spec describes, or launched by a
// plugin through the stand-in for CUDA's runtime.
#pragma once

#include "emulator/emulator.hpp"

namespace warpsweep::emulator {

// The emulator must outlive the returned kernel.
std::unique_ptr<LoadedKernel> load_ptx_kernel(Emulator& emulator, const DeviceCode& code, const std::string& symbol);

// Fills in the services that the stand-in calls. The table's `self` must be an Emulator.
void offer_ptx_services(ws_emulator& table);

}  // namespace warpsweep::emulator
