// The emulator takes only CUDA's own orderings, and ordinary host code runs on it or is skipped with the reason.
#include <fmt/format.h>

#include "support/verdicts.hpp"

namespace warpsweep::test {
namespace {

using Orderings = VerdictTest;
WARPSWEEP_ON_THE_EMULATOR(Orderings);

const std::string swapped_halves = R"yaml(
  buffers:
    x: {input: i32, size: 64}
    y: {output: i32, size: 64, expect: "x[i ^ 16]"}
    staged: {scratch: i32, size: 64}
    flags: {scratch: i32, size: 2, fill: 0}
  variants:)yaml";

TEST_P(Orderings, AWarpsSyncOrdersOnlyItsMaskAndABarrierCountsWholeWarps) {
  scratch.write("k.cu", R"(
template <int Form> __global__ void swap(const int* x, int* y) {
  __shared__ int s[64];
  const unsigned t = threadIdx.x, lane = t % 32;
  s[t] = x[t];
  if (Form == 0) __syncwarp(lane % 2 == 0 ? 0x55555555 : 0xaaaaaaaa);
  if (Form == 1) __syncwarp(lane < 16 ? 0x0000ffff : 0xffff0000);
  if (Form == 2) y[t] = lane < 16 ? __shfl_sync(~0U, x[t], 0) : __ballot_sync(~0U, x[t] > 0), __syncwarp();
  if (Form == 3) asm volatile("bar.sync 1, %0;" ::"r"(blockDim.x - 4) : "memory");
  y[t] = s[t ^ 16];
})");
  EXPECT_THAT(verdicts(swapped_halves + R"yaml(
    by_parity: {call: "swap<0>(x, y)", grid: 1, block: 64}
    by_halves: {call: "swap<1>(x, y)", grid: 1, block: 64}
    unlike: {call: "swap<2>(x, y)", grid: 1, block: 64}
    sixty: {call: "swap<3>(x, y)", grid: 1, block: 64})yaml"),
              ElementsAre("by_parity ok", "by_halves wrong", "unlike wrong", "sixty wrong"));
  EXPECT_THAT(message_of("by_halves"), HasSubstr("k.cu:10: a race in shared memory"));
  EXPECT_THAT(message_of("unlike"), HasSubstr("a call of the same kind"));
  EXPECT_THAT(message_of("sixty"), HasSubstr("multiple of 32"));
}

TEST_P(Orderings, AFlagCoversOnlyWhatComesBeforeItAndOnlyForItsReaders) {
  scratch.write("k.cu", R"(
enum Form { right, no_barrier, block_fence, other_flag, volatile_read, read_only };
template <Form F> __global__ void relay(const int* x, int* y, int* staged, int* flags) {
  const unsigned t = threadIdx.x;
  if (blockIdx.x == 0) {
    staged[t] = x[t];
    F == block_fence || F == volatile_read ? __threadfence_block() : __threadfence();
    if (F != no_barrier) __syncthreads();
    if (t == 0) atomicExch(flags, 1);
    return;
  }
  if (t == 0 && F == other_flag) y[0] = atomicAdd(flags + 1, 0);
  while (t == 0 && F != other_flag && atomicAdd(flags, 0) == 0) {}
  __syncthreads();
  int* const place = staged + (t ^ 16);
  y[t] = F == volatile_read ? *static_cast<volatile int*>(place) : F == read_only ? __ldg(place) : *place;
})");
  std::string variants;
  for (const char* form : {"right", "no_barrier", "block_fence", "other_flag", "volatile_read", "read_only"}) {
    variants += fmt::format(
        "\n    {0}: {{host: 'cudaMemset(flags, 0, 8), cudaMemset(staged, 0, 256), "
        "relay<{0}><<<2, 64>>>(x, y, staged, flags)'}}",
        form);
  }
  EXPECT_THAT(verdicts(swapped_halves + variants),
              ElementsAre("right ok", "no_barrier wrong", "block_fence wrong", "other_flag wrong",
                          "volatile_read wrong", "read_only wrong"));
  EXPECT_THAT(message_of("read_only"), HasSubstr("through the read-only cache"));
  for (const char* form : {"no_barrier", "block_fence", "other_flag", "volatile_read"})
    EXPECT_THAT(message_of(form), HasSubstr("a race in global memory"));
}

TEST_P(Orderings, ADependentLaunchMustWaitBeforeItReads) {
  scratch.write("k.cu", R"(
__global__ void stage(const int* x, int* staged) {
  staged[threadIdx.x] = x[threadIdx.x];
  cudaTriggerProgrammaticLaunchCompletion();
}
__global__ void swap(const int* staged, int* y, bool waits) {
  if (waits) cudaGridDependencySynchronize();
  y[threadIdx.x] = staged[threadIdx.x ^ 16];
}
void both(const int* x, int* y, int* staged, bool waits, cudaStream_t stream) {
  cudaMemsetAsync(staged, 0, 256, stream);
  stage<<<1, 64, 0, stream>>>(x, staged);
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{1, 64, 0, stream, &early, 1};
  cudaLaunchKernelEx(&config, swap, staged, y, waits);
})");
  EXPECT_THAT(verdicts(swapped_halves + R"yaml(
    waits: {host: "both(x, y, staged, true, stream)"}
    hasty: {host: "both(x, y, staged, false, stream)"})yaml"),
              ElementsAre("waits ok", "hasty wrong"));
  EXPECT_THAT(message_of("hasty"), AllOf(HasSubstr("k.cu:8"), HasSubstr("dependent launch has not waited")));
}

TEST_P(Orderings, LimitsFollowTheArchitectureInTheFlags) {
  scratch.write("k.cu", R"(
__global__ void swap(const int* x, int* y) { y[threadIdx.x] = x[threadIdx.x ^ 16]; }
int major() {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  return properties.major;
})");
  EXPECT_THAT(verdicts(swapped_halves + R"yaml(
    roomy: {call: "swap(x, y)", grid: 1, block: 64, shared: 100Ki}
    asks: {host: "if (major() == 8) swap<<<1, 64>>>(x, y);"}
  flags: [-arch=sm_86])yaml"),
              ElementsAre("roomy skipped", "asks ok"));
  EXPECT_THAT(message_of("roomy"), HasSubstr("the limit of sm_86"));
}

TEST_P(Orderings, HostCodeThatIgnoresErrorsRunsOrIsSkippedWithTheReason) {
  scratch.write("k.cu", R"(
__global__ void swap(const int* x, int* y) {
  for (const long long start = clock64(); clock64() - start < 5000;) {}
  y[threadIdx.x] = x[threadIdx.x ^ 16];
}
void pooled_and_timed(const int* x, int* y, size_t bytes) {
  cudaMemPool_t pool;
  cudaEvent_t event;
  int* copy = nullptr;
  float milliseconds = 0;
  size_t free = 0, total = 0;
  cudaDeviceSetCacheConfig(cudaFuncCachePreferL1), cudaMemGetInfo(&free, &total);
  cudaDeviceGetDefaultMemPool(&pool, 0), cudaMallocFromPoolAsync(&copy, bytes, pool, 0);
  cudaMemcpy(copy, x, 256, cudaMemcpyDeviceToDevice);
  cudaEventCreate(&event), cudaEventRecord(event), cudaEventElapsedTime(&milliseconds, event, event);
  if (milliseconds > 0 && free > 0) swap<<<1, 64>>>(copy, y);
  cudaFreeAsync(copy, 0);
})");
  EXPECT_THAT(verdicts(swapped_halves + R"yaml(
    large: {host: "pooled_and_timed(x, y, 64 << 20)"}
    vast: {host: "pooled_and_timed(x, y, size_t{1} << 40)"}
    lacking: {host: "cudaGraph_t* graph = nullptr; cudaGraphCreate(graph, 0); abort();"})yaml"),
              ElementsAre("large ok", "vast skipped", "lacking skipped"));
  EXPECT_THAT(message_of("vast"), HasSubstr("a buffer is above"));
  EXPECT_THAT(message_of("lacking"), HasSubstr("cudaGraphCreate"));
}

}  // namespace
}  // namespace warpsweep::test
