// What NVML knows about a GPU, and CUDA does not.
#pragma once

#include "device/device.hpp"

namespace warpsweep::cuda {

// The pin rate of this GPU's PCIe link, in bytes a second each way. 0 if the driver does not say, or if the GPU
// reaches the host by another kind of link.
double pcie_bandwidth(int ordinal);

// Empty if the driver has no energy counter for this GPU.
EnergyCounter energy_counter_of(int ordinal);

}  // namespace warpsweep::cuda
