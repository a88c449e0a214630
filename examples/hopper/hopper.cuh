// Small typed pieces over Hopper's hardware: mbarriers, the copy engine (TMA) with its tensor maps, and wgmma.
#pragma once

#include <cuda.h>
#include <cuda_bf16.h>

#include <cstdint>
#include <stdexcept>

using bf16 = __nv_bfloat16;

constexpr int warpgroup_threads = 128;

__device__ inline uint32_t address_in_shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// Barrier 0 is __syncthreads()'s.
__device__ inline void sync_warpgroup() {
  asm volatile("bar.sync %0, 128;" ::"r"(1 + threadIdx.x / warpgroup_threads) : "memory");
}

__device__ inline void sync_cluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

// A barrier in shared memory. A phase ends when all its arrivals have come, and all the bytes that they announced.
struct Mbarrier {
  uint64_t state;

  __device__ void start(int arrivals) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address_in_shared(this)), "r"(arrivals) : "memory");
  }

  __device__ void arrive_and_expect(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address_in_shared(this)), "r"(bytes)
                 : "memory");
  }

  // Arrives at this barrier's twin in the cluster's block number `rank`.
  __device__ void arrive_in_block(int rank) {
    uint32_t twin = 0;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(twin) : "r"(address_in_shared(this)), "r"(rank));
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(twin) : "memory");
  }

  // Waits for the end of the phase that has this parity.
  __device__ void wait(int parity) {
    for (uint32_t has_ended = 0; has_ended == 0;) {
      asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                   : "=r"(has_ended)
                   : "r"(address_in_shared(this)), "r"(parity)
                   : "memory");
    }
  }
};

constexpr int box_columns = 64;

// A piece of a matrix in shared memory, as the copy engine and wgmma lay it out with the 128-byte swizzle: the eight
// 16-byte chunks of a row are permuted by the row's number, so that a column spreads over all the banks.
template <int Rows>
struct alignas(1024) Box {
  bf16 elements[Rows][box_columns];

  __device__ __nv_bfloat162& pair_at(int row, int column) {
    return reinterpret_cast<__nv_bfloat162&>(elements[row][column ^ row % 8 * 8]);
  }

  // wgmma's descriptor for the 16 columns that start here. `row` is a multiple of 8.
  __device__ uint64_t operand_at(int row, int column) const {
    constexpr uint64_t swizzle_of_128_bytes = 1;
    constexpr uint64_t bytes_of_8_rows = 8 * sizeof(elements[0]);
    const uint64_t start = address_in_shared(&elements[row][column]) & 0x3ffff;
    return start / 16 | bytes_of_8_rows / 16 << 32 | swizzle_of_128_bytes << 62;
  }
};

// Tells the copy engine how to move a Box<box_rows> of a matrix. It reads zeros beyond the edges, and writes nothing.
inline CUtensorMap tensor_map(const bf16* matrix, uint64_t rows, uint64_t columns, uint32_t box_rows) {
  const uint64_t sizes[] = {columns, rows};
  const uint64_t row_bytes[] = {columns * sizeof(bf16)};
  const uint32_t box[] = {box_columns, box_rows};
  const uint32_t steps[] = {1, 1};
  CUtensorMap map{};
  const CUresult result =
      cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, const_cast<bf16*>(matrix), sizes, row_bytes,
                             box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                             CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (result != CUDA_SUCCESS) throw std::invalid_argument("no tensor map suits this matrix");
  return map;
}

// Starts a load into the same place in each of the cluster's first `Blocks` blocks, or if that is 1, in this block.
// Each block's `done` counts the bytes as they arrive.
template <int Blocks, int Rows>
__device__ void load_box(Box<Rows>& box, const CUtensorMap& map, int row, int column, Mbarrier& done) {
  if constexpr (Blocks == 1) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
            address_in_shared(&box)),
        "l"(&map), "r"(column), "r"(row), "r"(address_in_shared(&done))
        : "memory");
  } else {
    constexpr uint16_t blocks = (1 << Blocks) - 1;
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
        "[%0], [%1, {%2, %3}], [%4], %5;" ::"r"(address_in_shared(&box)),
        "l"(&map), "r"(column), "r"(row), "r"(address_in_shared(&done)), "h"(blocks)
        : "memory");
  }
}

// The copy engine sees a thread's writes to shared memory only after this fence.
__device__ inline void show_writes_to_copy_engine() { asm volatile("fence.proxy.async;" ::: "memory"); }

template <int Rows>
__device__ void store_box(const Box<Rows>& box, const CUtensorMap& map, int row, int column) {
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(&map), "r"(column),
               "r"(row), "r"(address_in_shared(&box))
               : "memory");
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

// Waits until all but the thread's last `Pending` stores have read their boxes.
template <int Pending>
__device__ void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

// A warpgroup's products run in the background, in groups. Each group lies between a begin and a commit.
__device__ inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Waits for all but the last `Pending` groups.
template <int Pending>
__device__ void wait_for_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// Waits for every group, and keeps the compiler from reading the sums any earlier.
template <int Count>
__device__ void wait_for_sums(float (&sums)[Count]) {
  wait_for_products<0>();
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4((i) + 4), SUMS_4((i) + 8), SUMS_4((i) + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16((i) + 16), SUMS_16((i) + 32), SUMS_16((i) + 48)

// Starts sums = a * b^T, or if `adds`, sums += a * b^T. `a` is 64 x 16, `b` is 128 x 16, and the warpgroup's threads
// share the 64 x 128 sums.
__device__ inline void multiply(float (&sums)[64], uint64_t a, uint64_t b, bool adds) {
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %66, 0; wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 "
      "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, "
      "%23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, "
      "%44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
      "%64, %65, p, 1, 1, 0, 0; }"
      : SUMS_64(0)
      : "l"(a), "l"(b), "r"(int{adds}));
}

// The same, where `b` is 256 x 16.
__device__ inline void multiply(float (&sums)[128], uint64_t a, uint64_t b, bool adds) {
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %130, 0; wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 "
      "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, "
      "%23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, "
      "%44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, "
      "%65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83, %84, %85, "
      "%86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, "
      "%106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, "
      "%124, %125, %126, %127}, "
      "%128, %129, p, 1, 1, 0, 0; }"
      : SUMS_64(0), SUMS_64(64)
      : "l"(a), "l"(b), "r"(int{adds}));
}
