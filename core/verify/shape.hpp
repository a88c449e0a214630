// From the grid and block that a case asks for to the ones that it is launched with.
#pragma once

#include <warpsweep/abi.h>

#include "device/device.hpp"

namespace warpsweep {

// Empty where nothing is swept: in set-up, and for a variant that picks its own.
struct Shape {
  Dim3 grid{0, 0, 0}, block{0, 0, 0};
  uint64_t shared_bytes = 0;
};

// The value of a case's "32x8" or "4*sms".
Dim3 read_shape(const std::string& text, uint32_t sms);

// Its block has more threads than any GPU allows, so there is no use in building it.
bool is_beyond_every_gpu(const Case& which);

// Each throws CaseEnded, as skipped, naming the limit.
void require_block_fits(const Dim3& block, const DeviceLimits& limits);
void require_grid_fits(const Dim3& grid, const DeviceLimits& limits);
void require_kernel_fits(const ws_kernel& kernel, const DeviceLimits& limits);

// `wanted` is the variant's own `auto` grid, if it has one; if not, that is a thread for each of `items`.
Dim3 choose_grid(const Launch& launch, LaunchKind kind, std::optional<Dim3> wanted, uint64_t items,
                 const Device& device);

}  // namespace warpsweep
