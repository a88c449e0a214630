#include "device/device.hpp"

#include "device/emulator/emulator_device.hpp"
#ifdef WARPSWEEP_HAS_CUDA
#include "device/cuda/cuda_device.hpp"
#endif

namespace warpsweep {

std::unique_ptr<Device> open_device(const DeviceChoice& choice) {
  if (choice.kind == DeviceKind::emulator) return open_emulator();
#ifdef WARPSWEEP_HAS_CUDA
  return open_cuda_device(choice.ordinal);
#else
  throw NoDevice("no GPU can be used: this warpsweep was built without the CUDA Toolkit");
#endif
}

}  // namespace warpsweep
