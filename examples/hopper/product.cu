// C = A * B^T in bf16, on Hopper's tensor cores. A is m x k, B is n x k and C is m x n, all stored by rows.
//
// A block stays on its multiprocessor, and works through tiles of C. Its warpgroups, of 128 threads, have two roles:
//  - The producer has the copy engine (TMA) load slices of A and B into a ring of stages in shared memory.
//  - Each consumer multiplies 64 rows of each stage with wgmma, and hands its finished rows back to the copy engine.
// The blocks of a cluster take tiles that lie one above another. They need the same slice of B, so each block loads a
// part of that slice for the whole cluster. The copy engine also handles the matrices' ragged edges.
#include "hopper.cuh"

#ifndef TILE_M
#define TILE_M 128  // 64 for each consumer.
#endif
#ifndef TILE_N
#define TILE_N 256  // 128 or 256.
#endif
#ifndef STAGES
#define STAGES 4
#endif
#ifndef CLUSTER
#define CLUSTER 2
#endif
#ifndef BAND
#define BAND 8  // Tiles are taken in bands of so many clusters' rows, so that neighbours share their inputs in L2.
#endif

constexpr int consumers = TILE_M / 64;
constexpr int threads = (1 + consumers) * warpgroup_threads;

struct Stage {
  Box<TILE_M> a;
  Box<TILE_N / CLUSTER> b[CLUSTER];
};

struct SharedMemory {
  Stage stages[STAGES];
  Box<64> results[consumers][2];  // A consumer fills one box while the copy engine stores the other.
  Mbarrier full[STAGES], empty[STAGES];
};

// A position in the ring of stages. An mbarrier's phase flips with each lap.
struct RingPosition {
  int stage = 0, phase = 0;

  __device__ void advance() {
    if (++stage < STAGES) return;
    stage = 0;
    phase ^= 1;
  }
};

// Calls visit(row, column) with the corner of each tile of C that this block computes.
template <class Visit>
__device__ void for_each_tile(int m, int n, Visit visit) {
  const int rows = (m + CLUSTER * TILE_M - 1) / (CLUSTER * TILE_M);
  const int columns = (n + TILE_N - 1) / TILE_N;
  for (int tile = blockIdx.x / CLUSTER; tile < rows * columns; tile += gridDim.x / CLUSTER) {
    const int first_row = tile / (BAND * columns) * BAND;
    const int height = min(BAND, rows - first_row);
    const int in_band = tile - first_row * columns;
    visit(((first_row + in_band % height) * CLUSTER + blockIdx.x % CLUSTER) * TILE_M, in_band / height * TILE_N);
  }
}

__device__ void produce(SharedMemory& shared, const CUtensorMap& a, const CUtensorMap& b, int m, int n, int k) {
  const int rank = blockIdx.x % CLUSTER;
  RingPosition next;
  for_each_tile(m, n, [&](int row, int column) {
    for (int depth = 0; depth < k; depth += box_columns, next.advance()) {
      Stage& stage = shared.stages[next.stage];
      Mbarrier& full = shared.full[next.stage];
      shared.empty[next.stage].wait(next.phase ^ 1);  // On the first lap, this returns at once.
      full.arrive_and_expect(sizeof(Stage));
      load_box<1>(stage.a, a, row, depth, full);
      load_box<CLUSTER>(stage.b[rank], b, column + rank * (TILE_N / CLUSTER), depth, full);
    }
  });
}

// Of each 8 columns, a thread holds two neighbours in one row, and the two that lie 8 rows below them.
__device__ void store_sums(const float (&sums)[TILE_N / 2], Box<64> (&boxes)[2], const CUtensorMap& c, int row,
                           int column) {
  const int thread = threadIdx.x % warpgroup_threads;
  const int own_row = thread / 32 * 16 + thread % 32 / 4;
  const int own_column = thread % 4 * 2;
#pragma unroll
  for (int part = 0; part < TILE_N / box_columns; ++part) {
    Box<64>& box = boxes[part % 2];
    if (thread == 0) wait_for_stores<1>();
    sync_warpgroup();
#pragma unroll
    for (int eight = 0; eight < box_columns / 8; ++eight) {
      const float* four = &sums[part * box_columns / 2 + eight * 4];
      box.pair_at(own_row, eight * 8 + own_column) = __floats2bfloat162_rn(four[0], four[1]);
      box.pair_at(own_row + 8, eight * 8 + own_column) = __floats2bfloat162_rn(four[2], four[3]);
    }
    show_writes_to_copy_engine();
    sync_warpgroup();
    if (thread == 0) store_box(box, c, row, column + part * box_columns);
  }
}

__device__ void consume(SharedMemory& shared, int consumer, const CUtensorMap& c, int m, int n, int k) {
  // Every producer of the cluster writes to this block's stages, so each is told when a stage is free.
  const auto release = [&](int stage) {
    const int rank = threadIdx.x % warpgroup_threads;
    if (rank < CLUSTER) shared.empty[stage].arrive_in_block(rank);
  };
  RingPosition next;
  float sums[TILE_N / 2];
  for_each_tile(m, n, [&](int row, int column) {
    int last_stage = 0;
    for (int depth = 0; depth < k; depth += box_columns, next.advance()) {
      const Stage& stage = shared.stages[next.stage];
      shared.full[next.stage].wait(next.phase);
      begin_products();
#pragma unroll
      for (int step = 0; step < box_columns; step += 16)
        multiply(sums, stage.a.operand_at(64 * consumer, step), stage.b[0].operand_at(0, step), depth + step > 0);
      commit_products();
      // This stage's products stay in flight, so that the tensor cores never wait for the loop.
      wait_for_products<1>();
      if (depth > 0) release(last_stage);
      last_stage = next.stage;
    }
    wait_for_sums(sums);
    release(last_stage);
    store_sums(sums, shared.results[consumer], c, row + 64 * consumer, column);
  });
  wait_for_stores<0>();
}

__global__ void __launch_bounds__(threads, 1) __cluster_dims__(CLUSTER, 1, 1)
    product_kernel(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                   const __grid_constant__ CUtensorMap c, int m, int n, int k) {
  extern __shared__ __align__(1024) unsigned char bytes[];
  SharedMemory& shared = *reinterpret_cast<SharedMemory*>(bytes);
  if (threadIdx.x < STAGES) {
    shared.full[threadIdx.x].start(1);
    shared.empty[threadIdx.x].start(consumers * CLUSTER);
    show_writes_to_copy_engine();
  }
  sync_cluster();

  const int warpgroup = threadIdx.x / warpgroup_threads;
  if (warpgroup > 0) {
    consume(shared, warpgroup - 1, c, m, n, k);
  } else if (threadIdx.x == 0) {
    produce(shared, a, b, m, n, k);
  }
  // A block must stay while another may still arrive at its mbarriers.
  if (CLUSTER > 1) sync_cluster();
}

// n and k must be multiples of 8, since the copy engine needs each row to start on 16 bytes.
void product(const bf16* a, const bf16* b, bf16* c, int m, int n, int k, cudaStream_t stream) {
  int device = 0, sms = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
  cudaFuncSetAttribute(product_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(SharedMemory));
  product_kernel<<<sms / CLUSTER * CLUSTER, threads, sizeof(SharedMemory), stream>>>(
      tensor_map(a, m, k, TILE_M), tensor_map(b, n, k, TILE_N / CLUSTER), tensor_map(c, m, n, 64), m, n, k);
}
