// Stands in for the rest of this folder in a build with no CUDA Toolkit.
#include "gpu/cuda_device.hpp"

namespace warpsweep {

int count_gpus() { throw NoDevice("no GPU can be used: this warpsweep was built without the CUDA Toolkit"); }

std::unique_ptr<Device> open_cuda_device(const DeviceChoice& /*choice*/) {
  count_gpus();
  return nullptr;
}

}  // namespace warpsweep
