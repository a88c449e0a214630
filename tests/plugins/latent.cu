// A race that a GPU hides until an audit disturbs the warps. The kernels also use a variable that each launch sets.
#include <warpsweep/plugin.cuh>

namespace latent {

__device__ int latent_offset;

// The long wait for a value from device memory keeps the first warp's next store far behind the second warp's read.
template <bool HasSecondBarrier>
__global__ void pass_on(const volatile int* in, int* out) {
  __shared__ int held;
  int sum = latent_offset;
  for (int step = 0; step < 8; ++step) {
    if (threadIdx.x == 0) held = in[step];
    __syncthreads();
    sum += held;
    if (HasSecondBarrier) __syncthreads();
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

struct Latent {
  ws::Buffer<int> in, out;

  template <bool HasSecondBarrier>
  void run(ws::Launch& launch) {
    ws::cuda(
        cudaMemcpyToSymbolAsync(latent_offset, in.data() + 1, sizeof(int), 0, cudaMemcpyDeviceToDevice, launch.stream));
    launch.with(16, 64)(pass_on<HasSecondBarrier>, in.data(), out.data());
  }

  static void describe(ws::Schema<Latent>& s) {
    s.name("latent");
    s.variant("right", &Latent::run<true>).own_shape();
    s.variant("no_second_barrier", &Latent::run<false>).own_shape();
  }

  void setup(ws::Setup& s) {
    in = s.input("in", std::vector{0, 1, 2, 3, 4, 5, 6, 7});
    out = s.output<int>("out", 1024);
    s.expect(out, [](size_t /*i*/) { return 29; });
  }
};

}  // namespace latent

WARPSWEEP_PLUGIN(latent::Latent)
