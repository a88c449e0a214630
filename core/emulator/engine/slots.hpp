// Gives each of a function's registers a slot.
#pragma once

#include "emulator/engine/kernel.hpp"

namespace warpsweep::emulator {

// Makes a slot by adding to `kernel.rows`.
Slot new_slot(Kernel& kernel, bool is_wide);

// PTX names thousands of registers, and most live within one basic block. Such registers share slots, so that a warp's
// registers stay in the host's cache.
std::vector<Slot> assign_slots(const Function& function, Kernel& kernel);

}  // namespace warpsweep::emulator
