#pragma once

#include "emulator/engine/program.hpp"

namespace warpsweep::ptx {

// An instruction that the emulator lacks becomes one that skips the case, so that it matters only if it is reached.
Kernel build_kernel(const Program& program, const std::string& name);

}  // namespace warpsweep::ptx
