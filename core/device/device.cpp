#include "device/device.hpp"

#ifdef WARPSWEEP_HAS_CUDA
#include "device/cuda/cuda_device.hpp"
#endif

namespace warpsweep {

std::unique_ptr<Device> open_device([[maybe_unused]] const DeviceChoice& choice) {
#ifdef WARPSWEEP_HAS_CUDA
  return open_cuda_device(choice.ordinal);
#else
  throw NoDevice("no GPU can be used: this warpsweep was built without the CUDA Toolkit");
#endif
}

}  // namespace warpsweep
