// `new --from`.
#include <boost/algorithm/string/replace.hpp>

#include "support/program.hpp"
#include "support/sources.hpp"

namespace warpsweep::test {
namespace {

using boost::replace_all_copy;

class Draft : public ProgramTest {
 protected:
  void SetUp() override { WARPSWEEP_NEED_NVCC(); }

  std::string draft_of(const std::string& code) {
    scratch.write("kernels.cu", code);
    EXPECT_EQ(warpsweep({"new", "--from", "kernels.cu"}).status, 0);
    return read_file(scratch.path() / "kernels.yaml");
  }
};

TEST_F(Draft, ADraftIsRefusedUntilItIsFilledInAndIsThenSound) {
  std::filesystem::copy(installed("share/warpsweep/examples/blur/blur.cu"), scratch.path());
  ASSERT_EQ(warpsweep({"new", "--from", "blur.cu"}).out, "warpsweep check blur.yaml\n");
  const std::string draft = read_file(scratch.path() / "blur.yaml");
  EXPECT_THAT(draft, AllOf(HasSubstr("in: {input: f32"), HasSubstr("symbol: weights"), HasSubstr("SHARED: [TODO]"),
                           HasSubstr("call: \"blur(out, in, n)\"")));
  EXPECT_THAT(draft.substr(draft.find("\nemulator:")), HasSubstr("\n  n: 256\n"));
  expect_refusal({"check", "blur.yaml"}, "blur.yaml:5:8: this TODO is left for you to fill in");
  const std::string filled =
      replace_all_copy(replace_all_copy(draft, "reference: TODO", "reference: blur_plain"), "TODO", "4");
  EXPECT_EQ(warpsweep({"check", spec(filled)}).status, 0);
  expect_refusal({"new", "--from", "blur.cu"}, "blur.yaml is in the way");
  EXPECT_EQ(read_file(scratch.path() / "blur.yaml"), draft);
}

TEST_F(Draft, ADraftHasATemplatesKnobsAndTypesAndTheFilesOwnMacros) {
  scratch.write("src/matmul.cu", matmul_source);
  ASSERT_EQ(warpsweep({"new", "product", "--from", "src/matmul.cu"}).status, 0);
  EXPECT_THAT(read_file(scratch.path() / "product.yaml"),
              AllOf(HasSubstr("source: src/matmul.cu"), HasSubstr("kernels::tiled<TILE, dtype>(n, alpha, A, B, C)"),
                    HasSubstr("C: {output: dtype"), HasSubstr("define:  # The values to try.\n    T: [1]\n")));
}

TEST_F(Draft, ATemplatesTypeIsTheOneThatAnotherKernelGivesItsBuffer) {
  const std::string draft = draft_of(R"(
#define WARP_SIZE 32
template <class T> __global__ void any(T* y) { y[WARP_SIZE] = 0; }
__global__ void plain(double* y) { *y = 0; })");
  EXPECT_THAT(draft, AllOf(HasSubstr("dtype: f64"), Not(HasSubstr("WARP_SIZE"))));
}

TEST_F(Draft, ALauncherAndItsReferenceAreDraftedAndRunOnceFilledIn) {
  const std::string draft = draft_of(R"(
typedef float real;
__global__ void square(real* out, const real* in, int n) { if (threadIdx.x < n) out[threadIdx.x] = in[threadIdx.x] * in[threadIdx.x]; }
namespace ops {
void forward(real* d_out, const real* d_in, int n, int block_size, cudaStream_t s) { square<<<1, block_size, 0, s>>>(d_out, d_in, n); }
}
void fill_random(float* a, float* b, int n) {}
void square_cpu(float* result, const float* in, int count) { for (int i = 0; i < count; ++i) result[i] = in[i] * in[i]; }
int main() { ops::forward(0, 0, 0, 0, 0); })");
  EXPECT_THAT(draft, AllOf(HasSubstr("forward: {host: \"ops::forward(d_out, d_in, n, block.x, stream)\", block: TODO}"),
                           HasSubstr("square_cpu: {cpu: \"square_cpu(d_out, d_in, n)\"}"),
                           HasSubstr("reference: square_cpu"), HasSubstr("d_out: {output: f32"),
                           Not(HasSubstr("call:")), HasSubstr("give that kernel a `call` variant")));
  EXPECT_EQ(
      warpsweep({"run", spec(replace_all_copy(draft, "TODO", "256")), "--device", "emulator", "--out", "run"}).status,
      0);
}

TEST_F(Draft, AStructAVectorOrATensorMapMakesALaunchHost) {
  EXPECT_THAT(draft_of(R"(
#include <cuda.h>
typedef struct { const float *a, *b; float* c; int n; } Inputs;
__global__ void add(Inputs inputs, float3 shift) {}
__global__ void copy(const __grid_constant__ CUtensorMap map, float* c) {})"),
              AllOf(HasSubstr("host: \"add<<<grid, block, 0, stream>>>({a, b, c, n}, float3{TODO})\""),
                    HasSubstr("b: {input: f32"), HasSubstr("flags: [-lcuda]"), Not(HasSubstr("shift:")),
                    HasSubstr("prepare: \"CUtensorMap map; cuTensorMapEncodeTiled(&map, TODO);\", host: \"copy<<<")));
}

TEST_F(Draft, ALaunchersChoicesAreKnobsAndNoSizes) {
  const std::string draft = draft_of(R"(
enum class Act { relu };
__global__ void k(float* y) {}
void run(int version, float* y, int n, Act act, bool waits) { switch (version) { case 1: k<<<n, 1>>>(y); } })");
  EXPECT_THAT(draft, AllOf(HasSubstr("knobs:\n    version: TODO\n    act: TODO  # An enumerator of Act"),
                           testing::EndsWith("size.\n  n: 256\n")));
}

TEST_F(Draft, ItsMacrosAreThoseThatTheKernelsUse) {
  const std::string draft = draft_of(R"(
#define UNUSED 3
#define PAD \
  (1 + 1)
enum { RED, GREEN };
#if 0
#define OLD 1
__global__ void old(float* y) { *y = OLD; }
#endif
__global__ void add(float* y) {
#ifdef FAST
  y[GREEN] = 0;
#elif use_shared == 1
#endif
  y[block_size_x] = PAD;
})");
  EXPECT_THAT(
      draft,
      testing::EndsWith(
          "try.\n    PAD: [(1 + 1)]\n    block_size_x: [TODO]\n    FAST: [undefined, 1]\n    use_shared: [TODO]\n"));
  EXPECT_THAT(draft, Not(HasSubstr("old")));
}

TEST_F(Draft, ItTellsArgumentsApartAndSeesHowTheyAreUsed) {
  EXPECT_THAT(draft_of(R"(
#include <cuda_fp16.h>
template <class Op> __global__ void apply(float* x, half2* X, float* sums, float* y, int K, int k = 3) {
  extern __shared__ float staged[];
  X[x[0] == 1].x += x[int(x[1])];
  atomicAdd(&sums[K], 1);
  y[k]++;
}
__global__ void other(float* z, int x) { *z = x; })"),
              AllOf(HasSubstr("\"apply<TODO>(x, X_, sums, y, K, k_)\", threads: TODO, block: TODO, shared: TODO}"),
                    HasSubstr("x: {input: f32"), HasSubstr("X_: {inout: f16"), HasSubstr("sums: {inout"),
                    HasSubstr("y: {inout"), HasSubstr("k_: 3\n"), HasSubstr("other(z, x_)"), Not(HasSubstr("dtype"))));
}

TEST_F(Draft, AWrittenBufferIsNeverAnInputAndADoubtIsMarked) {
  const std::string draft = draft_of(R"(
#define FLOAT4(v) (reinterpret_cast<float4*>(&(v))[0])
#define CLEAR(v) v = 0
__device__ void put(int* p) { *p = 1; }
__device__ void bump(float& v) { ++v; }
__global__ void by_macro(float* a, float* c, float* d) { FLOAT4(c[4 * threadIdx.x]) = FLOAT4(a[4 * threadIdx.x]); CLEAR(d[0]); }
__global__ void by_atomic(int* keys, int* bins) { atomicAdd(&(bins[keys[threadIdx.x]]), 1); }
__global__ void by_call(int* flags, float* e, float* f) { put(&(flags[threadIdx.x])); bump(e[0]); float& r = f[0]; r = 1; }
__global__ void adds_to(float* sum, const float* x) { sum[threadIdx.x] += x[threadIdx.x]; })");
  for (const char* entry :
       {" a: {input", " c: {output", " d: {TODO", " keys: {input: i32, size: TODO, random: [0, TODO]}", " bins: {inout",
        " flags: {TODO", " e: {TODO", " f: {TODO", " sum: {inout"})
    EXPECT_THAT(draft, HasSubstr(entry));
  expect_refusal({"check", spec("benchmark: {source: kernels.cu, buffers: {d: {TODO: f32, size: 1}}}")},
                 "this TODO is left");
}

TEST_F(Draft, EachKernelKeepsItsOwnTypesDefaultsAndSharedMemory) {
  const std::string draft = draft_of(R"(
#include <cuda_bf16.h>
#if WIDE
#define STOP 16
#else
#define STOP 0
#endif
typedef __nv_bfloat16 floatX;
__device__ float staged(float v) { extern __shared__ float s[]; s[threadIdx.x] = v; return s[threadIdx.x] + STOP; }
__device__ float twice(float v) { return 2 * staged(v); }
template <int TILE = 32> __global__ void small(const float* x, float* y) { y[threadIdx.x * TILE] = twice(x[0]); }
template <int TILE = 128> __global__ void large(const floatX* x, floatX* y) { y[threadIdx.x * TILE] = x[0]; }
template <class T> __global__ void any(T* z) { *z = 1; }
floatX* z;
void launch() { any<<<1, 1>>>(z); })");
  for (const char* entry : {" x: {input: f32", " x_: {input: bf16", " y_: {output: bf16", "TILE: 32", "TILE_: 128",
                            "dtype: bf16", "small<TILE>(x, y)\", threads: TODO, block: TODO, shared: TODO}",
                            "large<TILE_>(x_, y_)\", threads: TODO, block: TODO}"})
    EXPECT_THAT(draft, HasSubstr(entry));
  EXPECT_THAT(draft, Not(HasSubstr("STOP")));
}

TEST_F(Draft, AHeaderIsLookedForNearTheFileAndOtherwiseNamed) {
  scratch.write(".git/HEAD", "");
  scratch.write("common/include/lib/types.h", "using real = double;\n");
  scratch.write("ops/src/k.cu", "#include <lib/types.h>\n__global__ void k(real* y) { *y = 0; }");
  ASSERT_EQ(warpsweep({"new", "--from", "ops/src/k.cu"}).status, 0);
  EXPECT_THAT(read_file(scratch.path() / "ops/src/k.yaml"),
              AllOf(HasSubstr("flags: [-I../../common/include]"), HasSubstr("y: {output: f64")));
  EXPECT_THAT(draft_of("#include <not_here.h>\n__global__ void k(float* y) { *y = 0; }"),
              HasSubstr("flags: [-I, TODO]  # The folder that holds not_here.h."));
}

TEST_F(Draft, KernelsThatMacrosDeclareAreNotSaidToBeMissing) {
  scratch.write("made.cu", "#define MAKE(name) __global__ void name(float* y) {}\nMAKE(first)\n");
  expect_refusal({"new", "--from", "made.cu"}, "declares its kernels through macros");
}

}  // namespace
}  // namespace warpsweep::test
