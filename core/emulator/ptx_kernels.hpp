// The two ways that a kernel reaches the emulator: loaded for a benchmark that the spec describes, or launched by a
// plugin through the stand-in for CUDA's runtime.
#pragma once

#include "emulator/emulator.hpp"

namespace warpsweep::emulator {

// The emulator must outlive the returned kernel.
std::unique_ptr<LoadedKernel> load_ptx_kernel(Emulator& emulator, const DeviceCode& code, const std::string& symbol);

// The table through which a plugin's stand-in calls this emulator.
ws_emulator plugin_services(Emulator& owner);

}  // namespace warpsweep::emulator
