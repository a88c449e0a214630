#pragma once

#include "device/device.hpp"

namespace warpsweep {

std::unique_ptr<Device> open_emulator();

}  // namespace warpsweep
