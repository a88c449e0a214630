// Matrix products as they are written today. In each, a block of one warp makes a small tile of the result.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cuda/barrier>

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): these indices fit in 32 bits.
namespace products {

constexpr unsigned side = 64;

__device__ inline unsigned shared_address(const void* pointer) { return unsigned(__cvta_generic_to_shared(pointer)); }

// Its tile is 1 by 64.
__global__ void in_half_pairs(const float* a, const float* b, float* c) {
  __half2 sum = __float2half2_rn(0);
  for (unsigned k = 0; k < side; ++k) {
    const float2 pair = reinterpret_cast<const float2*>(b + k * side)[threadIdx.x];
    sum = __hfma2(__float2half2_rn(a[blockIdx.y * side + k]), __float22half2_rn(pair), sum);
  }
  reinterpret_cast<float2*>(c + blockIdx.y * side)[threadIdx.x] = __half22float2(sum);
}

// The same tile. Each row of b is fetched while the one before is used.
__global__ void pipelined(const float* a, const float* b, float* c) {
  __shared__ alignas(16) float rows[2][side];
  const auto fetch = [&](unsigned k) {
    if (k < side && threadIdx.x < side / 4)
      __pipeline_memcpy_async(&rows[k % 2][4 * threadIdx.x], b + k * side + 4 * threadIdx.x, 16);
    __pipeline_commit();
  };
  float2 sum{};
  fetch(0);
  for (unsigned k = 0; k < side; ++k) {
    fetch(k + 1);
    __pipeline_wait_prior(1);
    __syncthreads();
    sum.x += a[blockIdx.y * side + k] * rows[k % 2][threadIdx.x];
    sum.y += a[blockIdx.y * side + k] * rows[k % 2][threadIdx.x + 32];
    __syncthreads();
  }
  c[blockIdx.y * side + threadIdx.x] = sum.x;
  c[blockIdx.y * side + threadIdx.x + 32] = sum.y;
}

// The same tile, with a thread for each element. All of b comes in one bulk copy.
__global__ void after_bulk_copy(const float* a, const float* b, float* c) {
  __shared__ alignas(16) float whole[side * side];
  __shared__ uint64_t barrier_bits;  // clang-tidy refuses a __shared__ variable that has a constructor.
  auto& arrived = reinterpret_cast<cuda::barrier<cuda::thread_scope_block>&>(barrier_bits);
  if (threadIdx.x == 0) init(&arrived, blockDim.x);
  __syncthreads();
  if (threadIdx.x == 0) cuda::memcpy_async(whole, b, cuda::aligned_size_t<16>(sizeof whole), arrived);
  arrived.arrive_and_wait();
  float sum = 0;
  for (unsigned k = 0; k < side; ++k) sum += a[blockIdx.y * side + k] * whole[k * side + threadIdx.x];
  c[blockIdx.y * side + threadIdx.x] = sum;
}

template <class T>
__device__ void stage(T* to, const float* from, unsigned rows, unsigned columns, bool transposes = false) {
  for (unsigned i = threadIdx.x; i < rows * columns; i += warpSize)
    to[transposes ? i % columns * rows + i / columns : i] = T(from[i / columns * side + i % columns]);
}

template <unsigned M, unsigned N, unsigned K, class Held, class Sum, class Layout, class Element = Held>
__global__ void with_wmma(const float* a, const float* b, float* c) {
  using namespace nvcuda::wmma;
  constexpr bool is_by_columns = std::is_same_v<Layout, col_major>;
  __shared__ alignas(32) Held left[M * side], right[side * N];
  __shared__ alignas(32) Sum result[M * N];
  stage(left, a + blockIdx.y * M * side, M, side);
  stage(right, b + blockIdx.x * N, side, N, is_by_columns);
  __syncwarp();
  fragment<accumulator, M, N, K, Sum> sums;
  fill_fragment(sums, Sum(0));
  for (unsigned k = 0; k < side; k += K) {
    fragment<matrix_a, M, N, K, Element, row_major> x;
    fragment<matrix_b, M, N, K, Element, Layout> y;
    load_matrix_sync(x, left + k, side);
    load_matrix_sync(y, right + (is_by_columns ? k : k * N), is_by_columns ? side : N);
    mma_sync(sums, x, y, sums);
  }
  store_matrix_sync(result, sums, N, mem_row_major);
  __syncwarp();
  for (unsigned i = threadIdx.x; i < M * N; i += warpSize)
    c[(blockIdx.y * M + i / N) * side + blockIdx.x * N + i % N] = float(result[i]);
}

// The rest have tiles of 16 by 8, and lay their fragments out as the PTX manual draws them.
__device__ inline void store_tile(float* c, const float (&sums)[4]) {
  float* first = c + (blockIdx.y * 16 + threadIdx.x / 4) * side + blockIdx.x * 8 + threadIdx.x % 4 * 2;
  *reinterpret_cast<float2*>(first) = {sums[0], sums[1]};
  *reinterpret_cast<float2*>(first + 8 * side) = {sums[2], sums[3]};
}

__global__ void with_mma(const float* a, const float* b, float* c) {
  __shared__ alignas(16) __half left[16 * side], right[side * 8];
  stage(left, a + blockIdx.y * 16 * side, 16, side);
  stage(right, b + blockIdx.x * 8, side, 8);
  __syncthreads();
  float sums[4] = {};
  for (unsigned k = 0; k < side; k += 16) {
    unsigned x[4], y[2];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                 : "r"(shared_address(left + threadIdx.x % 16 * side + k + threadIdx.x / 16 * 8)));
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                 : "=r"(y[0]), "=r"(y[1])
                 : "r"(shared_address(right + (k + threadIdx.x % 16) * 8)));
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
        "%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
  }
  store_tile(c, sums);
}

__global__ void with_fp8_mma(const float* a, const float* b, float* c) {
  const auto packed = [](const float* first, unsigned step) {
    return __nv_fp8x4_e4m3(float4{first[0], first[step], first[2 * step], first[3 * step]}).__x;
  };
  float sums[4] = {};
  for (unsigned k = threadIdx.x % 4 * 4; k < side; k += 32) {
    const float* row = a + (blockIdx.y * 16 + threadIdx.x / 4) * side + k;
    const float* column = b + k * side + blockIdx.x * 8 + threadIdx.x / 4;
    asm("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, "
        "%2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(packed(row, 1)), "r"(packed(row + 8 * side, 1)), "r"(packed(row + 16, 1)),
          "r"(packed(row + 8 * side + 16, 1)), "r"(packed(column, side)), "r"(packed(column + 16 * side, side)));
  }
  store_tile(c, sums);
}

}  // namespace products
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
