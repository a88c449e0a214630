// Copies from global to shared memory that pass through no register, and that a thread waits for later, in groups.
// Before sm_80 they are plain copies, so there is nothing to wait for.
#pragma once

#include <cuda_runtime.h>

namespace common {

// Neighbouring elements that one instruction moves.
template <class T, unsigned Count>
struct alignas(Count * sizeof(T)) Run {
  T at[Count];
};

// Copies Count elements: 4, 8 or 16 bytes, aligned to that. Unless they exist, it reads nothing and writes zeros.
template <unsigned Count, class T>
__device__ __forceinline__ void start_copy(T* to, const T* from, bool exists) {
#if __CUDA_ARCH__ >= 800
  const auto address = unsigned(__cvta_generic_to_shared(to));
  const unsigned bytes = exists ? Count * sizeof(T) : 0;
  if constexpr (Count * sizeof(T) == 16) {  // Only the widest copy may go past L1.
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(bytes) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(address), "l"(from), "n"(Count * sizeof(T)),
                 "r"(bytes)
                 : "memory");
  }
#else
  *reinterpret_cast<Run<T, Count>*>(to) = exists ? *reinterpret_cast<const Run<T, Count>*>(from) : Run<T, Count>{};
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

}  // namespace common
