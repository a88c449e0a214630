// Programs whose launches are captured. Each prints its results, so that a test can see that those are unchanged.
#pragma once

#include <string>

namespace warpsweep::test {

// Its argument chooses what it launches, and a second argument is its exit status.
inline const std::string habits_program = R"(
#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda/barrier>
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <string>
#include <thread>
#include <vector>
#include <unistd.h>
namespace cg = cooperative_groups;
namespace copies = cuda::device::experimental;
constexpr int N = 1 << 18;

struct Node { float value; Node* left; Node* right; };
__global__ void descend(const Node* root, const float* keys, float* found) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (const Node* node = root; node; node = keys[i] < node->value ? node->left : node->right) found[i] = node->value;
}
__global__ void add_rows(float** rows, float* out) {
  for (int row = 0; row < 100; ++row) out[threadIdx.x] += rows[row][threadIdx.x];
}
__global__ void __cluster_dims__(2) tiles(const __grid_constant__ CUtensorMap map, float* out) {
  extern __shared__ __align__(128) float box[];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> arrived;
  if (threadIdx.x == 0) init(&arrived, blockDim.x), copies::fence_proxy_async_shared_cta();
  __syncthreads();
  if (threadIdx.x == 0) copies::cp_async_bulk_tensor_2d_global_to_shared(box, &map, 0, 128 * blockIdx.x, arrived);
  arrived.wait(threadIdx.x == 0 ? cuda::device::barrier_arrive_tx(arrived, 1, 65536) : arrived.arrive());
  cg::this_cluster().sync();
  const float* other = cg::this_cluster().map_shared_rank(box, blockIdx.x % 2 ^ 1);
  for (int i = threadIdx.x; i < 128 * 128; i += blockDim.x) out[blockIdx.x * 128 * 128 + i] = box[i] - 2 * other[i];
  cg::this_cluster().sync();
}
__constant__ float weights[3];
__device__ float total;
__global__ void stencil(const float* middle, float* out, __half* narrow, int* kept, int* count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= N - 2) return;
  out[i] = weights[0] * middle[i - 1] + weights[1] * middle[i] + weights[2] * middle[i + 1];
  atomicAdd(&total, out[i] * out[i]);
  atomicAdd(&narrow[i % 4096], __float2half(out[i]));
  if (out[i] > 1) kept[atomicAdd(count, 1)] = i;
}
template <class T> __global__ void twice(const T* in, T* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 2 * in[blockIdx.x * blockDim.x + threadIdx.x]; }
__global__ void rotate(float* x, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] += 1;
  cg::this_grid().sync();
  out[i] = x[(i + 300) % (gridDim.x * blockDim.x)];
}
__global__ void sample(cudaTextureObject_t texture, float* out) { out[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x); }

template <class T> T* on_gpu(const std::vector<T>& values, T* at = nullptr) {
  if (!at) cudaMalloc(&at, values.size() * sizeof(T));
  cudaMemcpy(at, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return at;
}

int main(int argc, char** argv) {
  const std::string habit = argv[1];
  std::vector<float> wave(N);
  for (int i = 0; i < N; ++i) wave[i] = sinf(i);
  float *in = on_gpu(wave), *out = on_gpu(std::vector<float>(N));
  if (habit == "tree") {
    std::vector<Node> nodes(4095);
    Node* root = on_gpu(nodes);
    for (int i = 0; i < 4095; ++i) nodes[i] = {cosf(i), i < 2047 ? root + 2 * i + 1 : nullptr, i < 2047 ? root + 2 * i + 2 : nullptr};
    on_gpu(nodes, root);
    std::thread([&] { descend<<<N / 256, 256, 0, cudaStreamPerThread>>>(root, in, out); cudaDeviceSynchronize(); }).join();
  } else if (habit == "rows") {
    std::vector<float*> rows;
    for (int row = 0; row < 100; ++row) rows.push_back(on_gpu(std::vector<float>(&wave[row], &wave[row + 200])));
    add_rows<<<1, 200>>>(on_gpu(rows), out);
  } else if (habit == "map") {
    CUtensorMap map;
    const cuuint64_t sizes[] = {128, N / 128}, strides[] = {512};
    const cuuint32_t box[] = {128, 128}, steps[] = {1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, in, sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                           CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    cudaFuncSetAttribute(tiles, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);
    tiles<<<16, 256, 65536>>>(map, out);
  } else if (habit == "atomics") {
    const float given[] = {0.5f, 1, 0.25f};
    cudaMemcpyToSymbol(weights, given, sizeof given);
    stencil<<<N / 256, 256>>>(in + 1, out, on_gpu(std::vector<__half>(4096)), on_gpu(std::vector<int>(N)), on_gpu(std::vector<int>(1)));
  } else if (habit == "arena") {
    float* arena;
    cudaMalloc(&arena, size_t(4) << 30);
    float *first = on_gpu(wave, arena + 3000 * 64), *second = first + (1 << 29);
    for (int again = 0; again < 3; ++again) twice<<<N / 128, 128>>>(first, second);
    twice<<<1, 32>>>((int*)in, (int*)out);
    out = second;
  } else if (habit == "cooperative") {
    void* arguments[] = {&in, &out};
    cudaLaunchCooperativeKernel((void*)rotate, 16, 256, arguments);
  } else if (habit == "graph") {
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    twice<<<4, 64, 0, cudaStreamPerThread>>>(in, out);
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
    cudaGraphInstantiate(&ready, graph);
    cudaGraphLaunch(ready, 0);
  } else if (habit == "pinned") {
    cudaMallocHost(&in, 1024);
    std::copy_n(wave.data(), 256, in);
    twice<<<1, 256>>>(in, out);
  } else if (habit == "texture") {
    cudaResourceDesc resource{cudaResourceTypeLinear};
    resource.res.linear = {in, cudaCreateChannelDesc<float>(), N * sizeof(float)};
    cudaTextureDesc reading{};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &reading, nullptr);
    sample<<<1, 256>>>(texture, out);
  } else if (habit == "full") {
    void* block;
    for (size_t bytes = size_t(1) << 36; bytes >= 1 << 26; bytes /= 2) while (cudaMalloc(&block, bytes) == cudaSuccess) {}
    cudaGetLastError();
    twice<<<N / 128, 128>>>(in, out);
  } else if (habit == "endless") {
    for (;; usleep(10000)) twice<<<4, 64>>>(in, out), cudaDeviceSynchronize();
  }
  cudaDeviceSynchronize();
  cudaMemcpy(wave.data(), out, N * sizeof(float), cudaMemcpyDeviceToHost);
  printf("%s: %.9g\n", cudaGetErrorName(cudaGetLastError()), std::accumulate(wave.begin(), wave.end(), 0.0));
  return argc > 2 ? atoi(argv[2]) : 0;
})";

// Its small tensors lie in a block of 2 GiB that PyTorch's allocator has kept.
inline const std::string python_program = R"(
import torch, triton, triton.language as tl

@triton.jit
def scaled_add(x, y, out, n, factor, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, at < n) * factor + tl.load(y + at, at < n), at < n)

torch.manual_seed(0)
torch.empty(1 << 31, dtype=torch.uint8, device="cuda")
x, y = torch.randn(2, 1000, 1000, device="cuda", dtype=torch.bfloat16)
scores = torch.softmax(x, -1)
out = torch.empty_like(x)
for block in (256, 1024):
    scaled_add[(triton.cdiv(x.numel(), block),)](scores, y, out, x.numel(), 0.5, BLOCK=block)
print(out.float().sum().item())
)";

}  // namespace warpsweep::test
