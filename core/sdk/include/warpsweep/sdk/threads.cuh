// Index arithmetic that nearly every kernel and launch needs, in 64 bits.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace ws {

// A grid as computed, before it is checked against the device's limits.
struct Grid {
  constexpr Grid() = default;
  constexpr Grid(uint64_t along_x, uint64_t along_y = 1, uint64_t along_z = 1)
      : x(along_x), y(along_y), z(along_z), is_given(true) {}
  constexpr Grid(dim3 sides) : Grid(sides.x, sides.y, sides.z) {}
  uint64_t x = 0, y = 1, z = 1;
  bool is_given = false;  // So that a grid which comes to zero is not taken for none.

  // With the specialisations below, `auto [x, y, z] = grid` gives the sides alone.
  template <size_t Side>
  constexpr uint64_t& get() {
    return Side == 0 ? x : Side == 1 ? y : z;
  }
  template <size_t Side>
  [[nodiscard]] constexpr const uint64_t& get() const {
    return Side == 0 ? x : Side == 1 ? y : z;
  }
};

// How many groups of `per_block` it takes to hold `count`.
__host__ __device__ constexpr size_t blocks_for(size_t count, size_t per_block) {
  return count / per_block + (count % per_block != 0 ? 1 : 0);
}

inline size_t threads_in(dim3 block) { return size_t{block.x} * block.y * block.z; }
inline size_t blocks_in(dim3 grid) { return threads_in(grid); }

// These number threads and blocks with x fastest, whatever the launch's shape.
__device__ inline unsigned thread_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ inline unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline size_t block_index() { return size_t{blockIdx.z * gridDim.y + blockIdx.y} * gridDim.x + blockIdx.x; }
__device__ inline size_t block_count() { return size_t{gridDim.z * gridDim.y} * gridDim.x; }
__device__ inline size_t thread_index() { return block_index() * block_size() + thread_in_block(); }
__device__ inline size_t thread_count() { return block_count() * block_size(); }

// For Launch::early(). The first waits until the kernel ahead has ended, and its writes can be seen. The second lets an
// early kernel start, once every block of this one has called it or ended.
__device__ inline void wait_for_last_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// The launch's dynamic shared memory. A template cannot declare it with its own type: the names would clash.
template <class T>
__device__ inline T* dynamic_shared() {
  extern __shared__ __align__(16) unsigned char dynamic_shared_bytes[];
  return reinterpret_cast<T*>(dynamic_shared_bytes);
}

}  // namespace ws

template <>
struct std::tuple_size<ws::Grid> : std::integral_constant<size_t, 3> {};
template <size_t Side>
struct std::tuple_element<Side, ws::Grid> {
  using type = uint64_t;
};
