// Reads that bring all the 256 bytes that they lie among into L2. Device memory gives those most cheaply together. So
// where a tile's edge cuts through them, the first tile fetches for both. Before sm_80 these are ordinary reads.
#pragma once

#include "async_copy.cuh"

namespace common {

// For f32 and f64 that the kernel does not write.
template <class T>
__device__ __forceinline__ T load_with_neighbours(const T* from) {
#if __CUDA_ARCH__ >= 800
  T value;
  if constexpr (sizeof(T) == 4) {
    asm volatile("ld.global.nc.L2::256B.f32 %0, [%1];" : "=f"(value) : "l"(from));
  } else {
    asm volatile("ld.global.nc.L2::256B.f64 %0, [%1];" : "=d"(value) : "l"(from));
  }
  return value;
#else
  return *from;
#endif
}

// As start_copy, of 16 bytes.
template <class T>
__device__ __forceinline__ void start_copy_with_neighbours(T* to, const T* from) {
#if __CUDA_ARCH__ >= 800
  const auto address = unsigned(__cvta_generic_to_shared(to));
  asm volatile("cp.async.cg.shared.global.L2::256B [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
#else
  start_copy<16 / sizeof(T)>(to, from, true);
#endif
}

}  // namespace common
