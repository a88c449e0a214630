#include "device/device.hpp"

#include <fmt/format.h>

#include "device/emulator/emulator_device.hpp"
#include "model/text.hpp"
#ifdef WARPSWEEP_HAS_CUDA
#include "device/cuda/cuda_device.hpp"
#include "device/cuda/properties.hpp"
#endif

namespace warpsweep {

#ifdef WARPSWEEP_HAS_CUDA
int count_gpus() { return cuda::count_gpus(); }
#else
int count_gpus() { throw NoDevice("no GPU can be used: this warpsweep was built without the CUDA Toolkit"); }
#endif

void require_cooperative_grid_fits(const KernelLaunch& launch, uint64_t resident_blocks) {
  if (!launch.is_cooperative || launch.grid.volume() <= static_cast<double>(resident_blocks)) return;
  throw CaseEnded(Status::skipped, fmt::format("a cooperative grid of {} blocks is above this kernel's limit of {}, "
                                               "which is how many can run at once",
                                               to_text(launch.grid), resident_blocks));
}

std::unique_ptr<Device> open_device(const DeviceChoice& choice) {
  if (choice.kind == DeviceKind::emulator) return open_emulator();
  const int count = count_gpus();
#ifdef WARPSWEEP_HAS_CUDA
  if (choice.ordinal < count) return open_cuda_device(choice);
#endif
  throw NoDevice(fmt::format("there is no GPU {}: this process sees {}, numbered from 0", choice.ordinal,
                             counted(static_cast<uint64_t>(count), "GPU")));
}

}  // namespace warpsweep
