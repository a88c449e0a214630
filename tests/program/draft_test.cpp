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
                    HasSubstr("x: {input: f32"), HasSubstr("X_: {output: f16"), HasSubstr("sums: {output"),
                    HasSubstr("y: {output"), HasSubstr("k_: 3\n"), HasSubstr("other(z, x_)"), Not(HasSubstr("dtype"))));
}

TEST_F(Draft, KernelsThatMacrosDeclareAreNotSaidToBeMissing) {
  scratch.write("made.cu", "#define MAKE(name) __global__ void name(float* y) {}\nMAKE(first)\n");
  expect_refusal({"new", "--from", "made.cu"}, "declares its kernels through macros");
}

}  // namespace
}  // namespace warpsweep::test
