// What a kernel's pointers hold. A pointer to global or constant memory is the host's own address.
#pragma once

#include <cstdint>

namespace warpsweep::emulator {

// A generic pointer to shared memory, local memory or a function names that window in its highest byte.
constexpr uint64_t window_bytes = uint64_t{1} << 56;
constexpr uint64_t shared_window = window_bytes;
constexpr uint64_t local_window = 2 * window_bytes;
constexpr uint64_t function_window = 3 * window_bytes;

constexpr uint64_t window_of(uint64_t address) { return address & ~(window_bytes - 1); }

// Each shared array starts in the middle of its own address range, so that an overrun never lands in another array.
constexpr uint32_t shared_range_bytes = 1 << 20;
constexpr uint32_t most_shared_arrays = 4095;
constexpr uint32_t dynamic_shared_array = 0;

constexpr uint32_t address_of_shared_array(uint32_t array) {
  return (array + 1) * shared_range_bytes + shared_range_bytes / 2;
}
constexpr uint32_t shared_array_at(uint32_t address) { return address / shared_range_bytes - 1; }

}  // namespace warpsweep::emulator
