// Kernels that the runner loads itself, from a cubin.
#pragma once

#include "device/device.hpp"

namespace warpsweep::cuda {

// Implements Device::encode.
std::string encode_tensor_map(const TensorMap& map);

std::unique_ptr<LoadedKernel> load_kernel(const std::string& cubin, const std::string& symbol, const Device& device);

}  // namespace warpsweep::cuda
