// Starting a GPU, and reading what it is.
#pragma once

#include "device/device.hpp"

namespace warpsweep::cuda {

struct Properties {
  DeviceInfo info;
  DeviceLimits limits;
};

// Makes the GPU current. Throws NoDevice, with the cause.
Properties start_gpu(int ordinal);

}  // namespace warpsweep::cuda
