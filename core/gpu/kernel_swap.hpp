// Running a launch with other builds of its kernels, whoever loaded the first ones.
#pragma once

#include "device/device.hpp"
#include "gpu/streams.hpp"

namespace warpsweep::cuda {

// Implements Device::swap_kernels, which has the contract. The streams must outlive the result.
std::unique_ptr<KernelSwap> make_kernel_swap(Streams& streams, const std::vector<Replacement>& replacements);

}  // namespace warpsweep::cuda
