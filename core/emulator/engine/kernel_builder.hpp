#pragma once

#include "emulator/engine/loaded_module.hpp"

namespace warpsweep::emulator {

// An instruction that the emulator lacks becomes one that skips the case, so that it matters only if it is reached.
Kernel build_kernel(const LoadedModule& loaded, const std::string& name);

}  // namespace warpsweep::emulator
