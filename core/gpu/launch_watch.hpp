// Finds out which kernels a launch runs, on which streams, and what else the launch asks of the driver.
#pragma once

#include "device/device.hpp"

namespace warpsweep::cuda {

// Implements Device::watch.
void watch_launch(Device& device, const Action& launch, SeenLaunch& seen);

}  // namespace warpsweep::cuda
