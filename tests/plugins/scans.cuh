// Ways to make the running sums of some integers. In the first few, each block does a segment of its own.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cassert>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): these indices fit in 32 bits.
namespace scans {

namespace cg = cooperative_groups;

constexpr unsigned segment = 128;

__device__ inline unsigned own_index() { return blockIdx.x * segment + threadIdx.x; }

__device__ inline int block_scan(int value) {
  __shared__ cub::BlockScan<int, segment>::TempStorage storage;
  cub::BlockScan<int, segment>(storage).InclusiveSum(value, value);
  return value;
}

__global__ void with_cub(const int* in, int* out) { out[own_index()] = block_scan(in[own_index()]); }

__global__ void with_tiles(const int* in, int* out) {
  __shared__ int totals[segment / 16];
  const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  int sum = cg::inclusive_scan(tile, in[own_index()]);
  if (tile.thread_rank() == 15) totals[tile.meta_group_rank()] = sum;
  __syncthreads();
  for (unsigned i = 0; i < tile.meta_group_rank(); ++i) sum += totals[i];
  out[own_index()] = sum;
}

__global__ void after_async_copy(const int* in, int* out) {
  __shared__ int values[segment];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, values, in + blockIdx.x * segment, sizeof values);
  cg::wait(block);
  int sum = 0;
  for (unsigned i = 0; i <= threadIdx.x; ++i) sum += values[i];
  out[own_index()] = sum;
}

// A thread may wait for its neighbour in the same warp.
__global__ void by_relay(const int* in, int* out) {
  __shared__ int sum, turn;
  if (threadIdx.x == 0) sum = turn = 0;
  __syncthreads();
  const cuda::atomic_ref<int, cuda::thread_scope_block> whose(turn);
  while (whose.load(cuda::memory_order_acquire) != int(threadIdx.x)) {
  }
  out[own_index()] = sum += in[own_index()];
  whose.store(int(threadIdx.x) + 1, cuda::memory_order_release);
}

// The first warp hands values to the others, through named barriers.
__global__ void with_producer(const int* in, int* out) {
  __shared__ int handed[32];
  int sum = 0;
  for (unsigned first = 0; first < segment; first += 32) {
    if (threadIdx.x < 32) {
      handed[threadIdx.x] = in[blockIdx.x * segment + first + threadIdx.x];
      asm volatile("bar.arrive 1, 160; bar.sync 2, 160;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 160;" ::: "memory");
      for (unsigned i = 0; i < 32 && first + i + 32 <= threadIdx.x; ++i) sum += handed[i];
      asm volatile("bar.arrive 2, 160;" ::: "memory");
    }
  }
  if (threadIdx.x >= 32) out[own_index() - 32] = sum;
}

struct Adder {
  __device__ virtual int add(int a, int b) const { return a + b; }
};
struct OddAdder : Adder {
  __device__ int add(int a, int b) const override { return a - -b; }
};

__device__ __noinline__ int sum_by_halves(const int* values, unsigned count, const Adder& adder) {
  if (count == 1) return values[0];
  int halves[2];
  for (unsigned i = 0; i < 2; ++i)
    halves[(i + count) % 2] = sum_by_halves(values + i * (count / 2), (count + i) / 2, adder);
  return adder.add(halves[0], halves[1]);
}

__global__ void by_calls(const int* in, int* out) {
  const Adder even;
  const OddAdder odd;
  assert(blockDim.x == segment);
  out[own_index()] = sum_by_halves(in + blockIdx.x * segment, threadIdx.x + 1, threadIdx.x % 2 == 0 ? even : odd);
  if (own_index() == 5) printf("%s %+d of %llu: %5.2f%%\n", "thread", threadIdx.x, 1ULL << 40, 2.5F);
}

// The rest scan the whole array.
__global__ void with_grid_barrier(const int* in, int* out, int* totals) {
  int sum = block_scan(in[own_index()]);
  if (threadIdx.x == segment - 1) totals[blockIdx.x] = sum;
  cg::this_grid().sync();
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  out[own_index()] =
      sum + cg::reduce(warp, warp.thread_rank() < blockIdx.x ? totals[warp.thread_rank()] : 0, cg::plus<int>());
}

// The last block to finish adds the segments up.
__global__ void with_last_block(const int* in, int* out, int* finished) {
  __shared__ bool is_last;
  out[own_index()] = block_scan(in[own_index()]);
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(finished, 1) == int(gridDim.x) - 1;
  __syncthreads();
  for (unsigned block = 1; is_last && block < gridDim.x; ++block) {
    out[block * segment + threadIdx.x] += out[block * segment - 1];
    __syncthreads();
  }
}

__global__ void add_earlier_segments(const int* in, int* out) {
  for (unsigned block = 0; block < blockIdx.x; ++block) out[own_index()] += in[block * segment + segment - 1];
  out[own_index()] += in[own_index()];
}

}  // namespace scans
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
