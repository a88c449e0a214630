// The emulator tells code that CUDA does not bless, but that works, from code that can go wrong.
#include "support/verdicts.hpp"

namespace warpsweep::test {
namespace {

class EmulatorNotes : public VerdictTest {
 protected:
  // Each variant is a kernel of one block, which should copy 64 floats.
  Words verdicts_of(const std::string& source, const Words& kernels, const Words& more = {}) {
    scratch.write("k.cu", source);
    std::string text = R"yaml(
  buffers:
    x: {input: f32, size: 64}
    y: {output: f32, size: 64, expect: "x[i]"}
  variants:)yaml";
    for (const std::string& kernel : kernels)
      text.append("\n    ").append(kernel).append(": {call: \"").append(kernel).append("(x, y)\", grid: 1, block: 64}");
    return verdicts(text, more);
  }
};
WARPSWEEP_ON_THE_EMULATOR(EmulatorNotes);

TEST_P(EmulatorNotes, StoringOneValueIsANoteAndHidesNoLaterRace) {
  EXPECT_THAT(verdicts_of(R"(template <bool Sync, bool Same> __device__ void copy(const float* x, float* y) {
  __shared__ float first, held[64];
  first = x[Same ? 0 : threadIdx.x];
  held[threadIdx.x] = x[threadIdx.x];
  if (Sync) __syncthreads();
  y[63 - threadIdx.x] = held[63 - threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 63) y[0] = first;
}
__global__ void harmless(const float* x, float* y) { copy<true, true>(x, y); }
__global__ void racy(const float* x, float* y) { copy<false, true>(x, y); }
__global__ void differing(const float* x, float* y) { copy<true, false>(x, y); })",
                          {"harmless", "racy", "differing"}),
              ElementsAre("harmless ok", "racy wrong", "differing wrong"));
  EXPECT_THAT(outcome_of("harmless").notes, ElementsAre(StartsWith("k.cu:3: several threads store the same value")));
  EXPECT_THAT(printed, HasSubstr("note: k.cu:3: several"));
  EXPECT_THAT(message_of("racy"), AllOf(HasSubstr("a race in shared memory"), HasSubstr("k.cu:6")));
  EXPECT_THAT(message_of("differing"), StartsWith("k.cu:3: a race in shared memory"));
}

TEST_P(EmulatorNotes, TwoWarpsMayStoreTheSameMatrixButNotDifferentOnes) {
  EXPECT_THAT(verdicts_of(R"(#include <mma.h>
using namespace nvcuda::wmma;
template <bool Wmma, bool Same> __device__ void copy(const float* x, float* y) {
  __shared__ __align__(32) float held[256];
  const float value = x[Same ? 0 : threadIdx.x / 32];
  if (Wmma) {
    fragment<accumulator, 16, 16, 16, float> tile;
    fill_fragment(tile, value);
    store_matrix_sync(held, tile, 16, mem_row_major);
  } else {
    asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" ::
                 "r"(unsigned(__cvta_generic_to_shared(held + threadIdx.x % 8 * 4))), "r"(__float_as_uint(value)) : "memory");
  }
  __syncthreads();
  y[threadIdx.x] = threadIdx.x == 0 ? held[0] : x[threadIdx.x];
}
__global__ void same_tile(const float* x, float* y) { copy<false, true>(x, y); }
__global__ void other_tile(const float* x, float* y) { copy<false, false>(x, y); }
__global__ void same_wmma(const float* x, float* y) { copy<true, true>(x, y); }
__global__ void other_wmma(const float* x, float* y) { copy<true, false>(x, y); })",
                          {"same_tile", "other_tile", "same_wmma", "other_wmma"}),
              ElementsAre("same_tile ok", "other_tile wrong", "same_wmma ok", "other_wmma wrong"));
  for (const char* kernel : {"other_tile", "other_wmma"})
    EXPECT_THAT(message_of(kernel), HasSubstr("a race in shared memory"));
}

TEST_P(EmulatorNotes, SetmaxnregCountsOnlyWherePtxasKnowsTheRegistersAtEntry) {
  scratch.write("k.cu", R"(__device__ void copy(const float* x, float* y) {
  if (threadIdx.x < 128) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
  else asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
  if (threadIdx.x < 64) y[threadIdx.x] = x[threadIdx.x];
}
__global__ void __maxnreg__(168) enough(const float* x, float* y) { copy(x, y); }
__global__ void __maxnreg__(128) too_few(const float* x, float* y) { copy(x, y); }
__global__ void ignored(const float* x, float* y) { copy(x, y); })");
  EXPECT_THAT(verdicts(R"yaml(
  buffers:
    x: {input: f32, size: 64}
    y: {output: f32, size: 64, expect: "x[i]"}
  variants:
    enough: {call: "enough(x, y)", grid: 1, block: 384}
    too_few: {call: "too_few(x, y)", grid: 1, block: 384}
    ignored: {call: "ignored(x, y)", grid: 1, block: 384})yaml"),
              ElementsAre("enough ok", "too_few wrong", "ignored ok"));
}

TEST_P(EmulatorNotes, CooperativeGroupsTakeNoneOfAKernelsSharedMemory) {
  scratch.write("k.cu", R"(#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void copy(const float* x, float* y) {
  extern __shared__ float held[];
  held[threadIdx.x] = x[threadIdx.x];
  cg::tiled_partition<64>(cg::this_thread_block()).sync();
  y[63 - threadIdx.x] = held[63 - threadIdx.x];
})");
  EXPECT_THAT(verdicts(R"yaml(
  buffers:
    x: {input: f32, size: 64}
    y: {output: f32, size: 64, expect: "x[i]"}
  variants:
    copy: {call: "copy(x, y)", grid: 1, block: 64, shared: 227 * 1024})yaml"),
              ElementsAre("copy ok"));
}

TEST_P(EmulatorNotes, AStoreThatBypassesTheCacheRacesWithAPlainStore) {
  EXPECT_THAT(verdicts_of(R"(template <bool Sync> __device__ void copy(const float* x, float* y) {
  if (threadIdx.x < 32) y[threadIdx.x] = y[threadIdx.x + 32] = 5;
  if (Sync) __syncthreads();
  if (threadIdx.x >= 32) for (int i = threadIdx.x - 32; i < 64; i += 32) __stcg(y + i, x[i]);
}
__global__ void ordered(const float* x, float* y) { copy<true>(x, y); }
__global__ void racy(const float* x, float* y) { copy<false>(x, y); })",
                          {"ordered", "racy"}),
              ElementsAre("ordered ok", "racy wrong"));
  EXPECT_THAT(message_of("racy"), HasSubstr("a race in global memory"));
}

TEST_P(EmulatorNotes, ACopysShortTailIsNoAccessToOtherElements) {
  EXPECT_THAT(verdicts_of(R"(__global__ void copy(const float* x, float* y) {
  __shared__ __align__(16) float held[4];
  if (threadIdx.x >= 32) y[threadIdx.x] = y[threadIdx.x - 16] = 0;
  if (threadIdx.x == 0) {
#pragma unroll 1
    for (int i = 0; i < 2; ++i) {
      asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2; cp.async.wait_all;" ::
                   "r"(unsigned(__cvta_generic_to_shared(held))), "l"(y + 12 * i), "r"(i == 0 ? 16 : 1) : "memory");
    }
  }
  __syncthreads();
  y[threadIdx.x] = x[threadIdx.x];
})",
                          {"copy"}),
              ElementsAre("copy ok"));
}

TEST_P(EmulatorNotes, LanesThatRecurseToDifferentDepthsKeepTheirRegisters) {
  EXPECT_THAT(verdicts_of(R"(__device__ __noinline__ long ways(long n) {
  asm volatile(".reg .b32 never_used;");
  return n < 2 ? 1 : ways(n - 1) + ways(n - 2) * 3 + n;
}
__global__ void copy(const float* x, float* y) {
  const long n = threadIdx.x * 5 % 7, known[] = {1, 1, 6, 12, 34, 75, 183};
  y[threadIdx.x] = x[threadIdx.x] + (ways(n) - known[n]);
})",
                          {"copy"}),
              ElementsAre("copy ok"));
}

TEST_P(EmulatorNotes, StoresOfOneValueStillRaceWithALaterStoreOfAnother) {
  EXPECT_THAT(verdicts_of(R"(__global__ void flag(const float* x, float* y) {
  __shared__ float found;
  found = 0;
  __syncwarp();
  if (threadIdx.x == 63) found = 5;
  __syncthreads();
  y[threadIdx.x] = x[threadIdx.x] + 0 * found;
})",
                          {"flag"}),
              ElementsAre("flag wrong"));
  EXPECT_THAT(message_of("flag"), StartsWith("k.cu:5: a race in shared memory"));
}

TEST_P(EmulatorNotes, AShuffleInPlaceOfAWarpsBarrierIsANote) {
  EXPECT_THAT(verdicts_of(R"(template <int Order> __device__ void copy(const float* x, float* y) {
  __shared__ float held[64];
  held[threadIdx.x ^ 1] = x[threadIdx.x ^ 1];
  const int zero = Order == 1 ? __shfl_xor_sync(~0u, threadIdx.x / 64, 1) : threadIdx.x / 64;
  if (Order == 2) __syncwarp();
  y[threadIdx.x] = held[threadIdx.x + zero];
}
__global__ void nothing(const float* x, float* y) { copy<0>(x, y); }
__global__ void shuffle(const float* x, float* y) { copy<1>(x, y); }
__global__ void barrier(const float* x, float* y) { copy<2>(x, y); })",
                          {"nothing", "shuffle", "barrier"}),
              ElementsAre("nothing wrong", "shuffle ok", "barrier ok"));
  EXPECT_THAT(outcome_of("shuffle").notes,
              ElementsAre(AllOf(StartsWith("k.cu:6: only a shuffle"), ::testing::EndsWith("k.cu:3"))));
  EXPECT_THAT(outcome_of("barrier").notes, IsEmpty());
}

TEST_P(EmulatorNotes, WholeWarpsMayMeetAtDifferentBarriers) {
  EXPECT_THAT(verdicts_of(R"(__global__ void roles(const float* x, float* y) {
  __shared__ float held[64];
  const int lane = threadIdx.x % 32;
  if (threadIdx.x < 32) {
    for (int i = lane; i < 64; i += 32) held[i] = x[i];
    __syncthreads();
  } else {
    __syncthreads();
    for (int i = lane; i < 64; i += 32) y[i] = held[i];
  }
})",
                          {"roles"}),
              ElementsAre("roles ok"));
  EXPECT_THAT(outcome_of("roles").notes,
              ElementsAre(AllOf(StartsWith("k.cu:6: whole warps"), ::testing::EndsWith("k.cu:8"))));
}

TEST_P(EmulatorNotes, AnUnwrittenReadIsAFaultOnlyIfAResultDependsOnIt) {
  EXPECT_THAT(verdicts_of(R"(template <int Use> __device__ void copy(const float* x, float* y) {
  __shared__ volatile float held[65];
  held[threadIdx.x] = x[threadIdx.x];
  const float own = held[threadIdx.x], stale = held[64];
  y[threadIdx.x] = Use == 0 ? own : Use == 1 ? fmaxf(own, stale) : fminf(own, stale);
}
__global__ void unused(const float* x, float* y) { copy<0>(x, y); }
__global__ void largest(const float* x, float* y) { copy<1>(x, y); }
__global__ void least(const float* x, float* y) { copy<2>(x, y); })",
                          {"unused", "largest", "least"}),
              ElementsAre("unused ok", "largest wrong", "least wrong"));
  EXPECT_THAT(outcome_of("unused").notes, ElementsAre(AllOf(StartsWith("k.cu:4"), HasSubstr("no result depends"))));
  EXPECT_THAT(message_of("least"), StartsWith("k.cu:4: a thread reads shared memory that nothing has written"));
}

}  // namespace
}  // namespace warpsweep::test
