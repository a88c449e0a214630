// Copies from global to shared memory that pass through no register, and that a thread waits for later, in groups.
// Before sm_80 they are plain copies, so there is nothing to wait for.
#pragma once

#include <cuda_runtime.h>

namespace memory {

template <unsigned Count>
struct alignas(Count * sizeof(float)) Floats {
  float at[Count];
};

// Copies Count floats, which must be aligned to their size. Unless they exist, it reads nothing and writes zeros.
template <unsigned Count>
__device__ __forceinline__ void start_copy(float* to, const float* from, bool exists) {
#if __CUDA_ARCH__ >= 800
  const auto address = unsigned(__cvta_generic_to_shared(to));
  const unsigned bytes = exists ? Count * sizeof(float) : 0;
  if constexpr (Count == 4) {  // Only the widest copy may go past L1.
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(bytes) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(address), "l"(from), "n"(Count * sizeof(float)),
                 "r"(bytes)
                 : "memory");
  }
#else
  *reinterpret_cast<Floats<Count>*>(to) = exists ? *reinterpret_cast<const Floats<Count>*>(from) : Floats<Count>{};
#endif
}

__device__ __forceinline__ void end_copy_group() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits until at most so many of this thread's groups are still on their way.
template <unsigned Groups>
__device__ __forceinline__ void wait_for_all_but() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Groups) : "memory");
#endif
}

}  // namespace memory
