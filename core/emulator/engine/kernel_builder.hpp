// Decodes a module's kernel, and every function that the kernel may call, into a Kernel.
#pragma once

#include "emulator/engine/loaded_module.hpp"

namespace warpsweep::emulator {

// An unsupported instruction is decoded as one that skips the case, so it matters only if a thread reaches it.
Kernel build_kernel(const LoadedModule& loaded_module, const std::string& name);

}  // namespace warpsweep::emulator
