// `host` variants: a launcher is taken as it is, and is held to all that a kernel is.
#include <fmt/format.h>

#include "model/text.hpp"
#include "store/run.hpp"
#include "support/verdicts.hpp"

namespace warpsweep::test {
namespace {

using ::testing::Field;
using ::testing::SizeIs;

using Launcher = VerdictTest;
WARPSWEEP_ON_EVERY_DEVICE(Launcher);
using LauncherOnAGpu = VerdictTest;
WARPSWEEP_ON_A_GPU(LauncherOnAGpu);
using LauncherBuilds = VerdictTest;
WARPSWEEP_ON_THE_EMULATOR(LauncherBuilds);

// y = n * (x - mean(x)), in two launches.
const std::string centring_source = R"(
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { if ((call) != cudaSuccess) { fprintf(stderr, "%s failed\n", #call); exit(3); } } while (0)
__global__ void add_up(const int* x, int* sum, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(sum, x[i]);
}
__global__ void subtract(const int* x, const int* sum, int* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * n - *sum;
}
void centre(const int* x, int* sum, int* y, int n, cudaStream_t stream = 0, bool clears = true, int threads = 128) {
  if (clears) CHECK(cudaMemsetAsync(sum, 0, sizeof(int), stream));
  add_up<<<2, 64, 0, stream>>>(x, sum, n);
  subtract<<<(n + threads - 1) / threads, threads, 0, stream>>>(x, sum, y, n);
  CHECK(cudaGetLastError());
}
void centre_cpu(const int* x, int* y, int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i) sum += x[i];
  for (int i = 0; i < n; ++i) y[i] = x[i] * n - sum;
}
void defined_elsewhere();
int main() { defined_elsewhere(); })";

std::string centring_spec(const std::string& variants, const std::string& more = "") {
  return R"yaml(
  params: {n: 1000}
  buffers:
    x: {input: i32, size: n, random: [0, 999]}
    y: {output: i32, size: n}
    sum: {scratch: i32, size: 1}
  variants:
    plain: {cpu: "centre_cpu(x, y, n)"})yaml" +
         variants + "\n" + more;
}

TEST_P(Launcher, TheExampleRunsAndItsRecordsHaveTheKernelsThatRan) {
  const std::string example = installed("share/warpsweep/examples/batch_norm/batch_norm.yaml");
  ASSERT_EQ(warpsweep({"run", example, "--out", "run", "--device", GetParam(), "--set", "columns=100", "--set",
                       "rows=200", "--set", "block=64"})
                .status,
            0);
  EXPECT_THAT(statuses(), ElementsAre("gpu ok", "gpu ok", "gpu ok"));
  const Outcome outcome = records().front().outcome;
  EXPECT_THAT(names_of(outcome.kernels), ElementsAre("add_columns", "add_columns", "normalise"));
  EXPECT_EQ(outcome.grid, (Dim3{2, 25}));
  EXPECT_EQ(outcome.kernels.back().registers > 0 && outcome.kernels.back().occupancy > 0, is_timed());
  EXPECT_THAT(warpsweep({"explain", "run", to_hex(records().front().which.id)}).out, HasSubstr("batch_norm.cu:"));
}

TEST_P(Launcher, ItMayUseTheDefaultStreamWaitAllocateAndKeepStatics) {
  scratch.write("k.cu", centring_source);
  EXPECT_THAT(verdicts(centring_spec(R"yaml(
    default_stream: {host: "centre(x, sum, y, n)"}
    allocates:
      host: |
        int* own;
        CHECK(cudaSetDevice(7));
        CHECK(cudaMalloc(&own, sizeof(int)));
        centre(x, own, y, n);
        CHECK(cudaDeviceSynchronize());
        CHECK(cudaFree(own));
    own_stream:
      prepare: cudaStream_t own; cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
      host: centre(x, sum, y, n, own); cudaStreamSynchronize(own);
    remembers:
      host: |
        static const int first_n = n;  // As a workspace that is sized on first use.
        static int* first_y = y;
        centre(x, sum, first_y, first_n, stream);
    prepared:
      prepare: |
        #include <memory>
        auto own = std::make_unique<int*>();
        cudaMalloc(own.get(), x.size);
      host: centre(x, *own, y, n, stream, true, 32))yaml",
                                     "sweep: {n: [100, 1000]}")),
              AllOf(SizeIs(10), Each(::testing::EndsWith(" ok"))));
  EXPECT_THAT(outcome_of("prepared").kernels,
              ElementsAre(Field(&LaunchedKernel::block, Dim3{64}), Field(&LaunchedKernel::grid, Dim3{32})));
  if (!is_timed()) return;
  EXPECT_THAT(
      outcome_of("allocates").warnings,
      Contains(HasSubstr("it allocates memory, and waits for the GPU, and frees memory, and its time includes")));
  EXPECT_FALSE(outcome_of("default_stream").is_ungated);
  EXPECT_FALSE(outcome_of("prepared").is_ungated);
}

TEST_P(Launcher, EachFaultIsOneBadRecordAndTheSweepGoesOn) {
  scratch.write("k.cu", centring_source);
  EXPECT_THAT(
      verdicts(centring_spec(R"yaml(
    uncleared: {host: "centre(x, sum, y, n, stream, false)"}
    uncleared_own: {host: "int* own; cudaMalloc(&own, 4); centre(x, own, y, n, 0, false); cudaFree(own)"}
    cleared_once:
      prepare: int* own; cudaMalloc(&own, 4); cudaMemset(own, 0, 4);
      host: centre(x, own, y, n, stream, false)
    crashes: {host: "*(volatile int*)nullptr = *y"}
    exits: {host: "centre(x, sum, y, n); CHECK(cudaErrorUnknown)"}
    throws: {prepare: "#include <stdexcept>", host: "if (y) throw std::runtime_error(\"no such size\")"}
    too_wide: {host: "centre(x, sum, y, n, stream, true, 2048)"}
    too_much_shared: {host: "CHECK(cudaFuncSetAttribute(add_up, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20))"}
    empty: {host: "centre(x, sum, y, 0)"}
    right: {host: "centre(x, sum, y, n, stream)"})yaml")),
      ElementsAre("uncleared wrong", "uncleared_own wrong", "cleared_once wrong", "crashes failed", "exits failed",
                  "throws failed", "too_wide skipped", "too_much_shared skipped", "empty failed", "right ok"));
  EXPECT_THAT(message_of("uncleared"),
              HasSubstr("right only if its scratch starts as zeros, so clear that in the launcher"));
  EXPECT_EQ(message_of("exits"), "it called exit(3)");
  EXPECT_EQ(message_of("throws"), "no such size");
  EXPECT_THAT(message_of("too_wide"), StartsWith("`subtract`: a block of 2048 threads is above"));
}

TEST_P(Launcher, ItGetsKnobsTypesShapesAndVariablesAsTheSpecGivesThem) {
  scratch.write("k.cu", R"(
enum class Mode { twice, thrice };
__constant__ float factor;
struct Arguments { int n; float extra; Mode mode; };
template <class T, int Threads, int Each> __global__ void scale(const T* x, T* y, Arguments given) {
  for (int i = blockIdx.x * Threads * Each + threadIdx.x, left = Each; i < given.n && left > 0; i += Threads, --left)
    y[i] = x[i] * factor * (given.mode == Mode::thrice ? 3 : 2) + given.extra;
}
#define SCALE(each, ...) scale<double, 32, each><<<(n + 31) / 32, 32>>>(__VA_ARGS__))");
  EXPECT_THAT(verdicts(R"yaml(
  params: {n: 300, dtype: f64, extra: 0.5}
  knobs: {each: 2, mode: "Mode::thrice"}
  buffers:
    x: {input: dtype, size: n}
    f: {input: f32, size: 1, fill: 2, symbol: factor}
    y: {output: dtype, size: n, expect: "6 * x[i] + extra"}
  variants:
    shaped:
      host: |
        Arguments given{n, extra};
        given.mode = mode;  // Each thread of the block does a few.
        const int doubled = each * 2;
        scale<dtype, block.x, doubled><<<grid, block, 0, stream>>>(x, y, given);
      threads: n / each / 2
    by_macro: {host: "dim3 block(1), grid(1); SCALE(each, x, y, Arguments{n, 0.5f, mode})"}
  work: {items: n * each}
sweep: {block: [32, 64], each: [1, 2]})yaml"),
              ElementsAre("shaped ok", "shaped ok", "shaped ok", "shaped ok", "by_macro ok", "by_macro ok"));
  EXPECT_EQ(outcome_of("shaped").grid, Dim3{2});
  const Outcome& last = outcome_of("by_macro");
  EXPECT_EQ(last.block, Dim3{32});
  if (!is_timed()) return;
  EXPECT_NEAR(*last.metric("item_rate") * *last.metric("time"), 600, 1);
}

TEST_P(Launcher, SeveralSourcesAreCompiledApartAndLinked) {
  scratch.write("twice.h", "void twice(float* y, const float* x, int n);");
  scratch.write("k.cu", R"(
#include "twice.h"
static int helper() { return THREADS; }
__global__ void kernel(float* y, const float* x, int n) { for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = 2 * x[i]; }
void twice(float* y, const float* x, int n) { kernel<<<1, helper()>>>(y, x, n); }
int main() {})");
  scratch.write("test.cpp", R"(
extern "C" float two(void);
static float helper() { return two(); }
void gold(float* y, const float* x, int n) { for (int i = 0; i < n; ++i) y[i] = helper() * x[i]; }
int main() {})");
  scratch.write("two.c", R"(
#include <stdlib.h>
typedef struct { int count; } Sizes;
enum Kind { first, second = 2 };
int calls = 0;
static float* make(void) { return malloc(sizeof(float)); }
float two(void) { int class = second; free(make()); ++calls; return class; }
void ramp(float* restrict x, Sizes sizes, enum Kind kind) { for (int i = 0; i < sizes.count; ++i) x[i] = i % 7 * kind; })");
  ASSERT_EQ(warpsweep({"run", "--out", "run", "--device", GetParam(), spec(R"yaml(
benchmark:
  source: [test.cpp, k.cu, two.c]
  setup: {cpu: "ramp(x, Sizes{100}, second); std::sort(x, x + 50)"}
  buffers:
    x: {input: f32, size: 100}
    y: {output: f32, size: 100}
  variants:
    gold: {cpu: "gold(y, x, 100)"}
    launcher: {host: "twice(y, x, 100)"}
    kernel: {call: "kernel(y, x, 100)", grid: 1, define: []}
sweep: {define: {THREADS: [32, 64]}})yaml")})
                .status,
            0);
  EXPECT_THAT(statuses(), ElementsAre("launcher ok", "launcher ok", "kernel ok"));
  EXPECT_EQ(records().at(1).outcome.block, Dim3{64});
}

TEST_P(Launcher, WithRdcAKernelMayCallAFunctionOfAnotherFile) {
  scratch.write("k.cu", "__device__ float f(float);\n__global__ void k(float* y) { y[threadIdx.x] = f(threadIdx.x); }");
  scratch.write("f.cu", "__device__ float f(float x) { return x + 1; }");
  run(R"yaml(
benchmark:
  source: [k.cu, f.cu]
  flags: [-rdc=true]
  buffers: {y: {output: f32, size: 32, expect: i + 1}}
  variants:
    called: {call: k(y), grid: 1, block: 32}
    launched: {host: "k<<<1, 32>>>(y)"})yaml");
  EXPECT_THAT(statuses(), ElementsAre("called ok", "launched ok"));
}

TEST_P(LauncherOnAGpu, WorkThatIsLeftOnItsOwnStreamFailsAndWorkThatIsJoinedDoesNot) {
  scratch.write("k.cu", centring_source);
  EXPECT_THAT(verdicts(centring_spec(R"yaml(
    leaves:
      prepare: cudaStream_t own; cudaStreamCreate(&own);
      host: centre(x, sum, y, n, own)
    joins:
      prepare: cudaStream_t own; cudaEvent_t event; cudaStreamCreate(&own); cudaEventCreate(&event);
      host: |
        cudaEventRecord(event, stream);
        cudaStreamWaitEvent(own, event);
        centre(x, sum, y, n, own);
        cudaEventRecord(event, own);
        cudaStreamWaitEvent(stream, event);
    no_opt_in: {host: "add_up<<<1, 32, 100000>>>(x, y, n)"})yaml")),
              ElementsAre("leaves failed", "joins ok", "no_opt_in failed"));
  EXPECT_THAT(message_of("leaves"), StartsWith("it leaves `add_up` running on a stream of its own"));
  EXPECT_THAT(message_of("no_opt_in"),
              HasSubstr("CUDA refused to launch `add_up` with the grid 1, the block 32 and 100000 bytes"));
  EXPECT_FALSE(outcome_of("joins").is_ungated);
}

TEST_P(LauncherOnAGpu, ARememberedAnswerIsWrongAndAPlainCopyIsNot) {
  scratch.write("k.cu", "__global__ void copy(const int* x, int* y) { y[threadIdx.x] = x[threadIdx.x]; }");
  EXPECT_THAT(verdicts(R"yaml(
  buffers: {x: {input: i32, size: 256}, y: {output: i32, size: 256, expect: "x[i]"}}
  variants:
    copies: {host: "cudaMemcpy(y, x, 1024, cudaMemcpyDefault)"}
    remembers:
      host: |
        static int* kept = nullptr;
        if (kept == nullptr && cudaMalloc(&kept, 1024) == cudaSuccess) copy<<<1, 256>>>(x, kept);
        cudaMemcpy(y, kept, 1024, cudaMemcpyDefault);
)yaml"),
              ElementsAre("copies ok", "remembers wrong"));
  EXPECT_THAT(message_of("remembers"), HasSubstr("worked out earlier"));
}

TEST_P(LauncherOnAGpu, ItsKernelsAreDisturbedThoughItWaitsAndFillsVariables) {
  scratch.write("k.cu", R"(
__constant__ float factor;
template <bool Waits> __global__ void reverse(const float* x, float* y) {
  __shared__ float tile[64];
  tile[threadIdx.x] = x[threadIdx.x] * factor;
  if (Waits) __syncthreads(); else __nanosleep(300);
  y[threadIdx.x] = tile[63 - threadIdx.x];
}
template <bool Waits> void run(const float* x, float* y) {
  for (float one : {5.f, 2.f}) {
    cudaMemcpyToSymbol(factor, &one, sizeof one);
    reverse<Waits><<<1, 64>>>(x, y);
  }
  cudaDeviceSynchronize();
})");
  EXPECT_THAT(verdicts(R"yaml(
  buffers:
    x: {input: f32, size: 64}
    y: {output: f32, size: 64, expect: "2 * x[63 - i]"}
  variants:
    right: {host: "run<true>(x, y)"}
    racy: {host: "run<false>(x, y)"}
measure: {passes: [schedules]})yaml"),
              ElementsAre("right ok", "racy wrong"));
  EXPECT_THAT(outcome_of("right").audit->passes, ElementsAre(Field(&PassResult::end, PassResult::End::passed)));
  EXPECT_EQ(outcome_of("right").kernels.at(0).launches, 2);
}

TEST_P(LauncherOnAGpu, ACallMayHaveACluster) {
  scratch.write("k.cu", R"(
#include <cooperative_groups.h>
__global__ void k(int* y) { y[blockIdx.x] = cooperative_groups::this_cluster().num_blocks(); })");
  EXPECT_THAT(verdicts(R"yaml(
  knobs: {blocks: 2}
  buffers: {y: {output: i32, size: 64, expect: "2"}}
  variants: {k: {call: k(y), grid: 64, block: 1, cluster: blocks}}
sweep: {blocks: [2, 4, 3, 64]})yaml"),
              ElementsAre("k ok", "k wrong", "k skipped", "k skipped"));
  EXPECT_THAT(warpsweep({"best", "run", "--format", "json"}).out, ::testing::ContainsRegex("\"cluster\": .\\s+2,"));
}

TEST(Labels, AKernelHasAPlainNameHoweverLongItsTemplateArguments) {
  EXPECT_EQ(plain_label("_ZN7cutlass13device_kernelI" + std::string(5000, 'i') + "EEvv"), "device_kernel");
}

TEST_P(LauncherBuilds, OneBuildServesEverySizeAndALibrarysVariantEveryMacro) {
  scratch.write("k.cu", R"(
#if WIDE
constexpr int threads = 64;
#else
constexpr int threads = 32;
#endif
__global__ void k(float* y, int n) { for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = 0; }
void own(float* y, int n) { k<<<1, threads>>>(y, n); }
void library(float* y, int n) { cudaMemset(y, 0, n * sizeof(float)); })");
  variables["WARPSWEEP_CACHE_DIR"] = scratch.path() / "cache";
  const std::string benchmark = R"yaml(
  params: {n: 10}
  buffers: {y: {output: f32, size: n, check: "y[i] == 0"}}
  variants:
    own: {host: "const int count = n; own(y, count)"}
    library: {host: "library(y, n)"}
sweep: {define: {WIDE: [0, 1]}})yaml";
  EXPECT_THAT(verdicts(benchmark), ElementsAre("own ok", "own ok", "library ok"));
  const auto builds = [&] {
    return std::ranges::count_if(std::filesystem::recursive_directory_iterator(scratch.path() / "cache"),
                                 [](const auto& entry) { return entry.is_regular_file(); });
  };
  const auto first = builds();
  EXPECT_THAT(verdicts(benchmark, {"--set", "n=[20,30]"}), AllOf(SizeIs(6), Each(::testing::EndsWith(" ok"))));
  EXPECT_EQ(builds(), first);
}

TEST_P(LauncherBuilds, AMistakeIsShownAtTheSpecsLine) {
  scratch.write("k.cu", centring_source);
  const auto expect_mistake = [&](const std::string& variant, const std::string& message) {
    scratch.write("spec.yaml", "benchmark:\n  source: k.cu" + centring_spec("\n    own:" + variant));
    expect_refusal({"check", "spec.yaml"}, message);
  };
  expect_mistake("\n      host: |\n        int unused;\n\n        centre(x, sum, y, m);",
                 "spec.yaml:14:9: `host` does not compile: identifier \"m\" is undefined");
  expect_mistake("\n      prepare: |\n        int a;\n        int b = c;\n      host: centre(x, sum, y, n)",
                 "spec.yaml:13:9: `prepare` does not compile: identifier \"c\" is undefined");
  expect_mistake(" {host: \"defined_elsewhere(); centre(x, sum, y, n)\"}",
                 "undefined reference to `defined_elsewhere()'; list the file that defines it under `source`");
  expect_mistake("\n      prepare: |\n        #include <cuda.h>\n        cuInit(0);\n      host: centre(x, sum, y, n)",
                 "add -lcuda to `flags`");
  expect_mistake("\n      host: >\n        int a;  // First.\n        centre(x, sum, y, n);",
                 "a // comment would hide the next statement");
  expect_mistake(" {host: centre(x, sum, y, n)}", "put quotes round a value that holds a comma");
  expect_mistake(" {host: \"centre(x, sum, y, n)\", block: 64}", "the statements do not use `block`");
  expect_mistake(" {host: \"centre(x, sum, y, n)\", shared: 64}", "`shared` goes with `call`");
  expect_mistake(" {call: \"add_up(x, y, n)\", prepare: f()}", "`prepare` goes with `host` or `cpu`");
  expect_mistake(" {cpu: \"centre_cpu(x, y, n)\"}", "add a variant that runs on the GPU");
  expect_mistake(" {host: \"centre(x, sum, x, n)\"}", "no variant is given `y`");
}

TEST_P(LauncherBuilds, ALibraryNeedsNoDriverToBeCheckedAndIsSkippedOnTheEmulator) {
  const std::string example = installed("share/warpsweep/examples/hopper/product.yaml");
  EXPECT_THAT(warpsweep({"check", example}).out, ::testing::ContainsRegex("cublas +1 +1\n.*wgmma +48 +48"));
  warpsweep({"run", example, "--out", "run", "--device", "emulator", "--set", "m=8", "--set", "n=8", "--set", "k=8",
             "--set", "search.cases=2"});
  EXPECT_THAT(statuses(), ElementsAre("cublas skipped", "wgmma skipped"));
}

TEST_P(LauncherBuilds, ALargeLibrarysHeadersAreNotCopiedUnlessAMacroMustReachThem) {
  std::string all = "template <int TILE> constexpr int same = TILE;\n#ifdef FAST\n#endif\n";
  for (int i = 0; i < 100; ++i) {
    scratch.write(fmt::format("include/big/part{}.h", i), "");
    all += fmt::format("#include \"big/part{}.h\"\n", i);
  }
  scratch.write("include/big/all.h", all);
  scratch.write("k.cu", "__global__ void k(int* y, int value) { *y = value; }");
  const auto kept_files = [&](const std::string& macro) {
    EXPECT_THAT(verdicts(R"yaml(
  flags: [-Iinclude]
  buffers: {y: {output: i32, size: 1, expect: "1"}}
  variants:
    own:
      host: |
        #include <big/all.h>
        k<<<1, 1>>>(y, same<)yaml" +
                         macro + ">);\nsweep: {define: {" + macro + ": 1}}"),
                ElementsAre("own ok"));
    return warpsweep::Run::open(scratch.path() / "run").manifest().plugins.at(0).source->files.size();
  };
  EXPECT_EQ(kept_files("TILE"), 1);
  EXPECT_EQ(kept_files("FAST"), 102);
}

}  // namespace
}  // namespace warpsweep::test
