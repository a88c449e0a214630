// A kernel for each of Hopper's features. Each is right with `none`, and leaves out one wait or fence with another
// Lack. A comment that starts with "lacking" marks the line at which the emulator must then report the fault.
#include "../../../examples/hopper/hopper.cuh"

enum Lack { none, first_sync, last_sync, wait, store_wait, fence, sums_wait, operand_wait, registers, constant };

// In every kernel, two blocks of 128 threads copy x, which is 128 x 64, to y.
constexpr ptrdiff_t half_size = ptrdiff_t{64} * box_columns;

__device__ int thread() { return static_cast<int>(threadIdx.x); }
__device__ int block() { return static_cast<int>(blockIdx.x); }

template <Lack Lacking>
__global__ void __cluster_dims__(2) neighbours(const bf16* x, bf16* y) {
  __shared__ bf16 own[half_size];
  const int other = block() ^ 1;
  for (int i = thread(); i < half_size; i += 128) own[i] = x[block() * half_size + i];
  if (Lacking != first_sync) sync_cluster();
  const uint32_t* theirs = nullptr;
  asm("mapa.u64 %0, %1, %2;" : "=l"(theirs) : "l"(own), "r"(other));
  auto* pairs = reinterpret_cast<uint32_t*>(y + other * half_size);
  for (int i = thread(); i < half_size / 2; i += 128) pairs[i] = theirs[i];  // lacking first_sync, last_sync
  if (Lacking != last_sync) sync_cluster();
}

template <Lack Lacking>
__global__ void __cluster_dims__(2) pushed(const bf16* x, bf16* y) {
  __shared__ uint32_t inbox[half_size / 2];
  __shared__ Mbarrier full;
  if (thread() == 0) full.start(1), full.arrive_and_expect(sizeof inbox);
  sync_cluster();
  const auto* pairs = reinterpret_cast<const uint32_t*>(x + (block() ^ 1) * half_size);
  for (int i = thread(); i < half_size / 2; i += 128) {
    asm volatile(
        "{ .reg .b32 a, b; mapa.shared::cluster.u32 a, %0, %3; mapa.shared::cluster.u32 b, %2, %3;"
        "st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [a], %1, [b]; }" ::"r"(address_in_shared(inbox + i)),
        "r"(pairs[i]), "r"(address_in_shared(&full)), "r"(block() ^ 1)
        : "memory");
  }
  sync_cluster();
  if (Lacking != wait) full.wait(0);
  auto* out = reinterpret_cast<uint32_t*>(y + block() * half_size);
  for (int i = thread(); i < half_size / 2; i += 128) out[i] = inbox[i];  // lacking wait
}

template <Lack Lacking>
__global__ void __cluster_dims__(2) loaded(const __grid_constant__ CUtensorMap x, bf16* y) {
  __shared__ Box<64> halves[2];
  __shared__ Mbarrier full;
  if (thread() == 0) full.start(1), full.arrive_and_expect(sizeof halves);
  Lacking != first_sync ? sync_cluster() : __syncthreads();
  const CUtensorMap copy = x;
  if (thread() == 0) load_box<2>(halves[block()], Lacking == constant ? copy : x, 64 * block(), 0, full);
  __syncthreads();
  if (Lacking != wait) full.wait(0);
  auto* out = reinterpret_cast<uint32_t*>(y + (block() ^ 1) * half_size);
  for (int i = thread(); i < half_size / 2; i += 128)
    out[i] = reinterpret_cast<uint32_t&>(halves[block() ^ 1].pair_at(i / 32, i % 32 * 2));  // lacking wait
  sync_cluster();
}

template <Lack Lacking>
__global__ void stored(const bf16* x, const __grid_constant__ CUtensorMap y) {
  __shared__ Box<32> box;
  for (int row = 64 * block(); row < 64 * (block() + 1); row += 32) {
    const auto* pairs = reinterpret_cast<const uint32_t*>(x + ptrdiff_t{row} * box_columns);
    for (int i = thread(); i < 32 * 32; i += 128)
      reinterpret_cast<uint32_t&>(box.pair_at(i / 32, i % 32 * 2)) = pairs[i];  // lacking fence, store_wait
    if (Lacking != fence) show_writes_to_copy_engine();
    __syncthreads();
    if (thread() == 0) store_box(box, y, row, 0);
    if (Lacking != store_wait) wait_for_stores<0>();
    __syncthreads();
  }
}

// Multiplies the identity by x's transpose, which is stored by rows, so each block has all of y's transpose.
template <Lack Lacking>
__global__ void multiplied(const bf16* x, bf16* y) {
  __shared__ Box<64> identity;
  __shared__ Box<128> right;
  for (int i = thread(); i < 128 * 32; i += 128) {
    const int row = i / 32, column = i % 32 * 2;
    if (row < 64)
      identity.pair_at(row, column) = __floats2bfloat162_rn(row == column, row == column + 1);  // lacking fence
    reinterpret_cast<uint32_t&>(right.pair_at(row, column)) = reinterpret_cast<const uint32_t*>(x)[i];
  }
  if (Lacking != fence) show_writes_to_copy_engine();
  __syncthreads();
  float sums[64];
  begin_products();
#pragma unroll
  for (int step = 0; step < 64; step += 16)
    multiply(sums, identity.operand_at(0, step), right.operand_at(0, step), step > 0);
  commit_products();
  if (Lacking != sums_wait && Lacking != operand_wait) wait_for_sums(sums);
  __syncthreads();
  if (Lacking != sums_wait) reinterpret_cast<volatile uint32_t*>(&right)[thread()] = 0;  // lacking operand_wait
  if (Lacking == operand_wait) wait_for_sums(sums);
#pragma unroll
  for (int i = 0; i < 64; ++i) {
    const int row = i / 4 * 8 + thread() % 4 * 2 + i % 2,
              column = thread() / 32 * 16 + thread() % 32 / 4 + i / 2 % 2 * 8;
    const unsigned short upper_bits = __float_as_uint(sums[i]) >> 16;
    if (row / 64 == block()) reinterpret_cast<unsigned short*>(y)[row * 64 + column] = upper_bits;  // lacking sums_wait
  }
}

// This one has three warpgroups, of 168 registers a thread at first.
template <Lack Lacking>
__global__ void __launch_bounds__(384, 1) regrouped(const bf16* x, bf16* y) {
  if (thread() >= 256) {
    if (Lacking != registers) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    return;
  }
  asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");  // lacking registers
  for (int i = block() * 256 + thread(); i < 2 * half_size; i += 512) y[i] = x[i];
}
