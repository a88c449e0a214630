#include "device/device.hpp"

#include <fmt/format.h>

namespace warpsweep {

void require_cooperative_grid_fits(const KernelLaunch& launch, uint64_t resident_blocks) {
  if (!launch.is_cooperative || launch.grid.volume() <= static_cast<double>(resident_blocks)) return;
  throw CaseEnded(Status::skipped, fmt::format("a cooperative grid of {} blocks is above this kernel's limit of {}, "
                                               "which is how many can run at once",
                                               to_text(launch.grid), resident_blocks));
}

}  // namespace warpsweep
