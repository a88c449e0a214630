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

// The low 18 bits of a shared address are what a GPU's would be, since a wgmma's descriptor holds just those. Two
// fields lie above them, and each is 0 if it does not apply:
//  - The number of the array that the address came from, plus 1, so that an overrun is never taken for an access to the
//    next array. A kernel with wgmma has none, since it may put addresses into descriptors unmasked.
//  - The rank of a block in the cluster, plus 1, from `mapa`. Any other address is in the thread's own block.
constexpr unsigned shared_array_shift = 20, shared_block_shift = 27;
constexpr uint32_t most_marked_arrays = (1 << (shared_block_shift - shared_array_shift)) - 1;
constexpr uint32_t dynamic_shared_array = 0;

constexpr uint32_t within_block(uint32_t address) { return address & ((1U << shared_block_shift) - 1); }
// An address somewhat before its array still gives that array's number.
constexpr uint32_t array_mark_of(uint32_t address) {
  return (within_block(address) + (1U << 18)) >> shared_array_shift;
}
constexpr uint32_t in_block(uint32_t address, uint32_t rank) {
  return within_block(address) | (rank + 1) << shared_block_shift;
}
constexpr uint32_t rank_of(uint32_t address, uint32_t own_rank) {
  return address >> shared_block_shift == 0 ? own_rank : (address >> shared_block_shift) - 1;
}

}  // namespace warpsweep::emulator
