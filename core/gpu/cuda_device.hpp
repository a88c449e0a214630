// The GPU as a Device. Both functions start CUDA in this process, and throw NoDevice.
#pragma once

#include "device/device.hpp"

namespace warpsweep {

int count_gpus();
std::unique_ptr<Device> open_cuda_device(const DeviceChoice& choice);

}  // namespace warpsweep
