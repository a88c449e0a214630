// Turns the grid and block that a case asks for into the shape that is launched, within the device's limits.
#pragma once

#include <warpsweep/abi.h>

#include "device/device.hpp"

namespace warpsweep {

// All zeros where no shape is swept: in set-up, and for a variant that picks its own shape.
struct Shape {
  Dim3 grid{0, 0, 0}, block{0, 0, 0};
  uint64_t shared_bytes = 0;
};

// Evaluates a case's grid or block, such as "32x8" or "4*sms".
Dim3 read_shape(const std::string& text, uint32_t sms);

// True if the case's block has more threads than any GPU allows, so there is no use in building the case.
bool is_beyond_every_gpu(const Case& which);

// Each of these throws CaseEnded, as skipped, naming the limit that is exceeded.
void require_block_fits(const Dim3& block, const DeviceLimits& limits);
void require_grid_fits(const Dim3& grid, const DeviceLimits& limits);
void require_kernel_fits(const ws_kernel& kernel, const DeviceLimits& limits);

// `wanted` is the variant's own `auto` grid. If the variant has none, `auto` means a thread for each of `items`.
Dim3 choose_grid(const Launch& launch, LaunchKind kind, std::optional<Dim3> wanted, uint64_t items,
                 const Device& device);

}  // namespace warpsweep
