// Copies from global to shared memory that one thread starts for its whole block. They exist from sm_90 on.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace common {

#if __CUDA_ARCH__ >= 900
// Lives in shared memory, and serves once. One thread calls `expect` and then `start`; after a barrier, all `wait`.
class BulkCopies {
 public:
  __device__ void expect(unsigned total_bytes) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(address_of(&arrivals_)) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");  // So that the copy engine sees that.
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address_of(&arrivals_)), "r"(total_bytes)
                 : "memory");
  }

  // The addresses and the size are multiples of 16.
  __device__ void start(void* to, const void* from, unsigned bytes) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(address_of(to)),
        "l"(from), "r"(bytes), "r"(address_of(&arrivals_))
        : "memory");
  }

  __device__ void wait() const {
    unsigned has_arrived = 0;
    while (has_arrived == 0) {
      asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                   : "=r"(has_arrived)
                   : "r"(address_of(&arrivals_))
                   : "memory");
    }
  }

 private:
  __device__ static unsigned address_of(const void* shared) { return unsigned(__cvta_generic_to_shared(shared)); }

  uint64_t arrivals_;
};
#endif

}  // namespace common
