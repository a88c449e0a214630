// Kernels with a bug that the emulator must find. A line that it must name carries the kernel's name in a comment.
#include <warpsweep/plugin.cuh>

namespace bugs {

__global__ void global_overrun(float* data) {
  data[0] = data[threadIdx.x + 1];  // global_overrun
}

__global__ void host_pointer(float* data) {
  data[threadIdx.x] = 0;  // host_pointer
}

__global__ void misaligned(float* data) {
  if (threadIdx.x == 0) *reinterpret_cast<double*>(data + 1) = 0;  // misaligned
}

__global__ void shared_overrun(float* data) {
  __shared__ float first[64];
  __shared__ float second[64];
  second[threadIdx.x] = 0;
  first[threadIdx.x + 1] = 0;  // shared_overrun
  data[threadIdx.x] = first[threadIdx.x + 1] + second[threadIdx.x];
}

__global__ void dynamic_overrun(float* /*data*/) {
  extern __shared__ float sized_at_launch[];
  sized_at_launch[size_t{2} * threadIdx.x] = 0;  // dynamic_overrun
}

__global__ void missing_barrier(float* data) {
  __shared__ float held[64];
  held[threadIdx.x] = 1;                                              // missing_barrier
  if (threadIdx.x >= 32) data[threadIdx.x] = held[threadIdx.x - 32];  // missing_barrier
}

__global__ void missing_second_barrier(float* data) {
  __shared__ float held[64];
  for (int round = 0; round < 2; ++round) {
    held[threadIdx.x] = float(round);  // missing_second_barrier
    __syncthreads();
    data[threadIdx.x] = held[63 - threadIdx.x];  // missing_second_barrier
  }
}

// Right before Volta, when a warp moved in lockstep.
__global__ void lockstep_sum(float* data) {
  __shared__ volatile float part[64];
  part[threadIdx.x] = 1;
  __syncthreads();
  for (unsigned gap = 32; gap > 0 && threadIdx.x < 32; gap /= 2) {
    part[threadIdx.x] = part[threadIdx.x] + part[threadIdx.x + gap];  // lockstep_sum
  }
  data[threadIdx.x] = part[threadIdx.x];
}

__global__ void flag_without_fence(float* data) {
  __shared__ float message;
  __shared__ int flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 63) {
    message = data[1];  // flag_without_fence
    atomicExch(&flag, 1);
  }
  while (threadIdx.x == 0 && atomicAdd(&flag, 0) == 0) {
  }
  if (threadIdx.x == 0) data[0] = message;  // flag_without_fence
}

// Only the first block writes, and its values are no use to the second.
__global__ void unwritten(float* data) {
  __shared__ float held[64];
  if (blockIdx.x == 0) held[threadIdx.x] = 1;
  data[threadIdx.x] = held[threadIdx.x];  // unwritten
}

__global__ void counter_never_zeroed(float* data) {
  __shared__ int count;
  data[atomicAdd(&count, 1) + 128] = 0;  // counter_never_zeroed
}

__global__ void barrier_in_branches(float* data) {
  if (threadIdx.x < 16) {
    __syncthreads();  // barrier_in_branches
  } else {
    data[threadIdx.x] = 0;
    __syncthreads();  // barrier_in_branches
  }
}

// No bug: a barrier waits only for the threads that have not returned.
__global__ void early_return(float* data) {
  __shared__ float held[48];
  if (threadIdx.x >= 48) return;
  held[threadIdx.x] = 1;
  __syncthreads();
  if (blockIdx.x == 0) data[threadIdx.x] += held[47 - threadIdx.x];
}

__global__ void shuffle_mask(float* data) {
  if (threadIdx.x % 2 == 1) data[threadIdx.x] = __shfl_down_sync(~0U, 1.0F, 1);  // shuffle_mask
  __syncthreads();
}

struct Bugs {
  ws::Buffer<float> data;

  static void describe(ws::Schema<Bugs>& s) {
    s.name("bugs");
    const auto add = [&](const char* name, void (*kernel)(float*)) {
      s.variant(name, [kernel](Bugs& bugs, ws::Launch& launch) {
         launch.with(2, 64, 256)(kernel, bugs.data.data());
       }).own_shape();
    };
    add("global_overrun", global_overrun);
    add("misaligned", misaligned);
    add("shared_overrun", shared_overrun);
    add("dynamic_overrun", dynamic_overrun);
    add("missing_barrier", missing_barrier);
    add("missing_second_barrier", missing_second_barrier);
    add("lockstep_sum", lockstep_sum);
    add("flag_without_fence", flag_without_fence);
    add("unwritten", unwritten);
    add("counter_never_zeroed", counter_never_zeroed);
    add("barrier_in_branches", barrier_in_branches);
    add("early_return", early_return);
    add("shuffle_mask", shuffle_mask);
    s.variant("host_pointer", [](Bugs&, ws::Launch& launch) {
       std::vector<float> on_host(64);
       launch.with(1, 64)(host_pointer, on_host.data());
     }).own_shape();
  }
  void setup(ws::Setup& s) {
    data = s.inout("data", std::vector<float>(64));
    s.unverified("a finding must come from the emulator alone");
  }
};

}  // namespace bugs

WARPSWEEP_PLUGIN(bugs::Bugs)
