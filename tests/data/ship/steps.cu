// Kernels that need more than their arguments from whoever launches them.
#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda_fp16.h>

__constant__ float weights[2];
__device__ unsigned hits;

struct Span {
  const float* start;
  int count;
  float scale;
};

// Adds 7 + 1.5 from its scratch, leaves y's last element alone, and counts its elements twice.
__global__ void weigh(Span x, float* y, double* count, const unsigned* sevens, const __half* halves) {
  const int i = int(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= x.count) return;
  y[i] = x.start[i] * x.scale * weights[i % 2] + float(sevens[i]) + __half2float(halves[i]);
  atomicAdd(count + i % 2, 1.0);
  atomicAdd(&hits, 1U);
}

// Reverses a row for each block, which must have a thread for each column.
template <class Real>
__global__ void mirror(const Real* x, Real* y) {
  extern __shared__ double storage[];
  auto* row = reinterpret_cast<Real*>(storage);
  row[threadIdx.x] = x[blockIdx.x * blockDim.x + threadIdx.x];
  __syncthreads();
  y[blockIdx.x * blockDim.x + threadIdx.x] = row[blockDim.x - 1 - threadIdx.x];
}

// Rotates x by one place, through `middle`.
__global__ void rotate(const float* x, float* middle, float* y, int n) {
  const auto grid = cooperative_groups::this_grid();
  for (auto i = grid.thread_rank(); i < n; i += grid.size()) middle[i] = x[i];
  grid.sync();
  for (auto i = grid.thread_rank(); i < n; i += grid.size()) y[i] = middle[(i + 1) % n];
}

// Each block copies the first 32 elements of a row, and adds the size of its cluster.
__global__ void first_columns(const __grid_constant__ CUtensorMap map, float* y) {
#if __CUDA_ARCH__ >= 900
  __shared__ alignas(128) float row[32];
  __shared__ alignas(8) unsigned long long arrival;
  const auto to = unsigned(__cvta_generic_to_shared(row)), barrier = unsigned(__cvta_generic_to_shared(&arrival));
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier) : "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 128;" ::"r"(barrier) : "memory");
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
            to),
        "l"(&map), "r"(0), "r"(blockIdx.x), "r"(barrier)
        : "memory");
  }
  __syncthreads();
  for (unsigned is_there = 0; is_there == 0;)
    asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p;}"
                 : "=r"(is_there)
                 : "r"(barrier)
                 : "memory");
  y[blockIdx.x * 32 + threadIdx.x] = row[threadIdx.x] + float(cooperative_groups::this_cluster().num_blocks());
#endif
}
