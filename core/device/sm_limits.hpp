// What one multiprocessor of each architecture holds, for the emulator. A GPU is asked instead.
#pragma once

#include <cstdint>

namespace warpsweep {

struct SmLimits {
  uint64_t shared_bytes_per_block = 0, warps = 0, blocks = 0;
};

// Any other architecture gets an H100's limits.
constexpr SmLimits sm_limits_of(uint32_t compute_capability) {
  switch (compute_capability) {
    case 75: return {64 << 10, 32, 16};
    case 80: return {163 << 10, 64, 32};
    case 86: return {99 << 10, 48, 16};
    case 87: return {163 << 10, 48, 16};
    case 89:
    case 120:
    case 121: return {99 << 10, 48, 24};
    default: return {227 << 10, 64, 32};
  }
}

}  // namespace warpsweep
