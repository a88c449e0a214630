// The two ways to the PTX engine: a described benchmark's kernel, and the calls of a plugin's stand-in for CUDA's
// runtime.
#pragma once

#include "emulator/engine.hpp"

namespace warpsweep::emulator {

// The engine must outlive it.
std::unique_ptr<LoadedKernel> load_ptx_kernel(Engine& engine, const DeviceCode& code, const std::string& symbol);

// The table's `self` must be an Engine.
void offer_ptx_services(ws_emulator& table);

}  // namespace warpsweep::emulator
