// Bugs in global memory, copies and shuffles, and code that the emulator cannot run. A line that a finding must name
// carries the variant's name in a comment.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_pipeline.h>

#include <warpsweep/plugin.cuh>

#undef NDEBUG
#include <cassert>

namespace hazards {

__device__ unsigned own_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void plain_histogram(int* data) {
  data[own_index() % 5] += 1;  // plain_histogram
}

__global__ void shift_in_place(int* data) {
  const int next = data[own_index() + 1];  // shift_in_place
  __syncthreads();
  data[own_index()] = next;  // shift_in_place
}

__global__ void zeroed_too_late(int* data) {
  if (own_index() == 0) data[1] = 0;  // zeroed_too_late
  __syncthreads();
  atomicAdd(data + 1, 1);  // zeroed_too_late
}

__global__ void published_without_fence(int* data) {
  if (own_index() == 0) {
    data[1] = -1;  // published_without_fence
    atomicExch(data, 1);
  }
  while (own_index() == 64 && atomicAdd(data, 0) == 0) {
  }
  if (own_index() == 64) data[2] = data[1];  // published_without_fence
}

// No bug: every thread that writes gives the same value.
__global__ void same_flag(int* data) { data[0] = 7; }

__global__ void write_low(int* data) {
  data[own_index()] = -1;  // unordered_streams
}
__global__ void read_low(int* data) {
  data[128 + own_index()] = data[own_index()];  // unordered_streams
}

__global__ void copy_not_waited_for(int* data) {
  __shared__ int held[64];
  __pipeline_memcpy_async(held + threadIdx.x, data + threadIdx.x, sizeof(int));  // copy_not_waited_for
  __pipeline_commit();
  __pipeline_wait_prior(1);
  __syncthreads();
  data[128 + own_index()] = held[threadIdx.x];  // copy_not_waited_for
}

__global__ void copy_of_another_thread(int* data) {
  __shared__ int held[64];
  __pipeline_memcpy_async(held + threadIdx.x, data + threadIdx.x, sizeof(int));  // copy_of_another_thread
  __pipeline_commit();
  __pipeline_wait_prior(0);
  data[128 + own_index()] = held[threadIdx.x ^ 1];  // copy_of_another_thread
}

__global__ void absent_lane(int* data) {
  if (threadIdx.x >= 20) return;
  int most = data[own_index()];
  for (int gap = 16; gap > 0; gap /= 2) most = max(most, __shfl_down_sync(~0U, most, gap));  // absent_lane
  if (threadIdx.x == 0) data[128 + blockIdx.x] = most;                                       // absent_lane
}

// No bug: what comes from an absent lane is not used.
__global__ void absent_lane_unused(int* data) {
  if (threadIdx.x >= 20) return;
  int sum = data[own_index()];
  for (unsigned gap = 16; gap > 0; gap /= 2) {
    const int other = __shfl_down_sync(~0U, sum, gap);
    if (threadIdx.x + gap < 20) sum += other;
  }
  data[128 + own_index()] = sum;
}

// No bug: the first read is only a guess.
__global__ void largest_by_swaps(int* data) {
  __shared__ int largest;
  if (threadIdx.x == 0) largest = 0;
  __syncthreads();
  for (int seen = largest, guess = -1; seen != guess;) {
    guess = seen;
    seen = atomicCAS(&largest, guess, max(guess, data[threadIdx.x]));
  }
  __syncthreads();
  assert(largest == 63);
}

// No bug: such a tile keeps a barrier in shared memory that nothing declares.
__global__ void tile_of_two_warps(int* data) {
  namespace cg = cooperative_groups;
  const int sum = cg::reduce(cg::tiled_partition<64>(cg::this_thread_block()), data[threadIdx.x], cg::plus<int>());
  assert(sum == 63 * 32);
}

// No bug.
__global__ void long_division(int* data) {
  const unsigned __int128 divisor =
      (static_cast<unsigned __int128>(data[threadIdx.x % 2]) << 64) + data[threadIdx.x] + 1;
  const unsigned __int128 dividend = divisor * (uint64_t(data[200]) << 40) + data[threadIdx.x];
  assert(dividend / divisor == uint64_t{200} << 40 && dividend % divisor == threadIdx.x);
}

__global__ void local_overrun(int* data) {
  int own[8] = {};
  own[data[threadIdx.x] % 9] = 1;  // local_overrun
  data[128 + own_index()] = own[data[threadIdx.x] % 8];
}

__global__ void assertion(int* data) {
  assert(data[threadIdx.x] < 3);  // assertion
}

__global__ void not_cooperative(int* /*data*/) {
  cooperative_groups::this_grid().sync();  // not_cooperative
}

__global__ void allocates(int* data) {
  data[own_index()] = *static_cast<int*>(malloc(sizeof(int)));  // allocates
}

__global__ void reads_surface(int* data) {
  data[own_index()] = surf1Dread<int>(cudaSurfaceObject_t(data), 0);  // reads_surface
}

// No bug, and nothing that the emulator lacks is reached.
__global__ void clock_not_reached(int* data) {
  if (data[0] != 0) data[1] = int(clock64());
}

struct Hazards {
  ws::Buffer<int> data;

  static void describe(ws::Schema<Hazards>& s) {
    s.name("hazards");
    const auto add = [&](const char* name, auto run) { s.variant(name, run).own_shape(); };
    const auto add_kernel = [&](const char* name, void (*kernel)(int*)) {
      add(name, [kernel](Hazards& own, ws::Launch& launch) { launch.with(2, 64)(kernel, own.data.data()); });
    };
    add_kernel("plain_histogram", plain_histogram);
    add_kernel("shift_in_place", shift_in_place);
    add_kernel("zeroed_too_late", zeroed_too_late);
    add_kernel("published_without_fence", published_without_fence);
    add_kernel("same_flag", same_flag);
    add_kernel("copy_not_waited_for", copy_not_waited_for);
    add_kernel("copy_of_another_thread", copy_of_another_thread);
    add_kernel("absent_lane", absent_lane);
    add_kernel("absent_lane_unused", absent_lane_unused);
    add_kernel("largest_by_swaps", largest_by_swaps);
    add_kernel("tile_of_two_warps", tile_of_two_warps);
    add_kernel("long_division", long_division);
    add_kernel("local_overrun", local_overrun);
    add_kernel("assertion", assertion);
    add_kernel("not_cooperative", not_cooperative);
    add_kernel("allocates", allocates);
    add_kernel("reads_surface", reads_surface);
    add_kernel("clock_not_reached", clock_not_reached);
    add("unordered_streams", [](Hazards& own, ws::Launch& launch) {
      write_low<<<2, 64, 0, launch.side(0).stream>>>(own.data.data());
      read_low<<<2, 64, 0, launch.stream>>>(own.data.data());
    });
    add("reads_on_host", [](Hazards& own, ws::Launch& launch) {
      launch.with(1 + own.data.data()[0], 64)(same_flag, own.data.data());  // reads_on_host
    });
    add("makes_a_graph", [](Hazards&, ws::Launch&) {
      cudaGraph_t graph = nullptr;
      ws::cuda(cudaGraphCreate(&graph, 0));
    });
  }
  void setup(ws::Setup& s) {
    data = s.inout("data", ws::Values<int>(256, [](size_t i) { return int(i); }));
    s.unverified("a finding must come from the emulator alone");
  }
};

}  // namespace hazards

WARPSWEEP_PLUGIN(hazards::Hazards)
