// Running a launch with other builds of its kernels, whoever loaded the first ones.
#pragma once

#include "device/device.hpp"
#include "gpu/streams.hpp"

namespace warpsweep::cuda {

// These implement Device::kernels_of and Device::swap_kernels. The streams must outlive the KernelSwap.
std::vector<LaunchedKernel> list_kernels(Streams& streams, const Action& launch);
std::unique_ptr<KernelSwap> make_kernel_swap(Streams& streams, const std::vector<Replacement>& replacements);

}  // namespace warpsweep::cuda
