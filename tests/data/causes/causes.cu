// Kernels that each have one planted cause of slowness, which a template argument or the launch takes away.
// NOLINTBEGIN(bugprone-narrowing-conversions, bugprone-implicit-widening-of-multiplication-result): as users index.
// With `stride` 4, each of four lines reads shared memory with a 4-way bank conflict.
template <int stride>
__global__ void smooth(const float* in, float* out) {
  __shared__ float tile[(256 + 128) * stride];
  for (int i = threadIdx.x; i < 256 + 128; i += 256) tile[i * stride] = in[blockIdx.x * 256 + i];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 128; k += 4) {
    sum += 0.1f * tile[(threadIdx.x + k) * stride];
    sum += 0.2f * tile[(threadIdx.x + k + 1) * stride];
    sum += 0.3f * tile[(threadIdx.x + k + 2) * stride];
    sum += 0.4f * tile[(threadIdx.x + k + 3) * stride];
  }
  out[blockIdx.x * 256 + threadIdx.x] = sum;
}

// c = transpose(a) × b, in tiles of 128 × 128. With `blocks` 4, a thread has 64 registers for its 64 sums, and spills.
template <bool prefetches, int blocks>
__global__ void __launch_bounds__(256, blocks) product(const float* a, const float* b, float* c, int n) {
  __shared__ float4 tile_a[8][32], tile_b[8][32];
  const int row = threadIdx.x / 16, column = threadIdx.x % 16;
  const int depth = threadIdx.x / 32, lane = threadIdx.x % 32;
  const float4* from_a = reinterpret_cast<const float4*>(a + depth * n + blockIdx.x / (n / 128) * 128) + lane;
  const float4* from_b = reinterpret_cast<const float4*>(b + depth * n + blockIdx.x % (n / 128) * 128) + lane;
  float sums[8][8] = {};
  float4 next_a = from_a[0], next_b = from_b[0];
  for (int k = 0; k < n; k += 8) {
    if (!prefetches) {
      next_a = from_a[k * n / 4];
      next_b = from_b[k * n / 4];
    }
    tile_a[depth][lane] = next_a;
    tile_b[depth][lane] = next_b;
    __syncthreads();
    if (prefetches && k + 8 < n) {
      next_a = from_a[(k + 8) * n / 4];
      next_b = from_b[(k + 8) * n / 4];
    }
#pragma unroll
    for (int step = 0; step < 8; ++step) {
      const float4 left[2] = {tile_a[step][row], tile_a[step][row + 16]};
      const float4 right[2] = {tile_b[step][column], tile_b[step][column + 16]};
#pragma unroll
      for (int i = 0; i < 64; ++i) sums[i / 8][i % 8] += (&left[0].x)[i / 8] * (&right[0].x)[i % 8];
    }
    __syncthreads();
  }
  float* to = c + (blockIdx.x / (n / 128) * 128 + row * 4) * n + blockIdx.x % (n / 128) * 128 + column * 4;
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    const float* four = &sums[i / 2][i % 2 * 4];
    *reinterpret_cast<float4*>(to + (i / 8 * 64 + i / 2 % 4) * n + i % 2 * 64) = {four[0], four[1], four[2], four[3]};
  }
}

// Gives each value's bin, and counts the bins. With `copies` 1, all threads add to the same four counters.
template <int copies>
__global__ void count(const unsigned* in, unsigned* bins, unsigned* counters) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  bins[i] = in[i] % 4;
  atomicAdd(&counters[in[i] % 4 * copies + i % copies], 1);
}

// The blocks share the work evenly, however many there are.
__global__ void churn(const float* in, float* out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float value = in[i];
    for (int step = 0; step < 512; ++step) value = value * 0.999f + 0.001f;
    out[i] = value;
  }
}
// NOLINTEND(bugprone-narrowing-conversions, bugprone-implicit-widening-of-multiplication-result)
