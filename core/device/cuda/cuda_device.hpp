#pragma once

#include "device/device.hpp"

namespace warpsweep {

std::unique_ptr<Device> open_cuda_device(const DeviceChoice& choice);

}  // namespace warpsweep
