// The counts that the emulator gives, such as sectors and bank conflicts, read from a GPU's hardware counters.
#pragma once

#include "device/device.hpp"

namespace warpsweep::cuda {

// Runs `launch`, and returns the emulator's counter metrics and the `further` counters. Throws CountersRefused.
Metrics read_counters(int ordinal, const std::vector<std::string>& further, const Action& launch);

}  // namespace warpsweep::cuda
