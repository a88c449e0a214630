// Starting a GPU, and reading its description and limits.
#pragma once

#include "device/device.hpp"

namespace warpsweep::cuda {

struct Properties {
  DeviceInfo info;
  DeviceLimits limits;
};

// Both functions throw NoDevice, with the cause.
int count_gpus();
// Makes the GPU current.
Properties start_gpu(int ordinal);

}  // namespace warpsweep::cuda
