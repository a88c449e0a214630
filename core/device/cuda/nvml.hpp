// What NVML knows about a GPU, and CUDA does not.
#pragma once

namespace warpsweep::cuda {

// The pin rate of this GPU's PCIe link, in bytes a second each way. 0 if the driver does not say, or if the GPU
// reaches the host by another kind of link.
double pcie_bandwidth(int ordinal);

}  // namespace warpsweep::cuda
