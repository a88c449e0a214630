#pragma once

#include "device/device.hpp"

namespace warpsweep::cuda {

// The emulator's counter metrics and these `further` ones, from the hardware. Throws CountersRefused.
Metrics read_counters(int ordinal, const std::vector<std::string>& further, const Action& launch);

}  // namespace warpsweep::cuda
