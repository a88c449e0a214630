// Running a launch with other builds of its kernels, whoever loaded the first ones.
#pragma once

#include "device/device.hpp"

namespace warpsweep::cuda {

// Implements Device::swap_kernels. The device must outlive the KernelSwap.
std::unique_ptr<KernelSwap> make_kernel_swap(Device& device, const std::vector<Replacement>& replacements);

}  // namespace warpsweep::cuda
