// Opens the emulator as a Device, which runs kernels on the host in place of a GPU.
#pragma once

#include "device/device.hpp"

namespace warpsweep {

std::unique_ptr<Device> open_emulator();

}  // namespace warpsweep
