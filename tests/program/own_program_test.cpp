// What is built and measured is what the user wrote: names, operators, defaults, blocks and headers.
#include "support/verdicts.hpp"

namespace warpsweep::test {
namespace {

constexpr const char* scale_source = R"(
__global__ void scale(const float* x, float* y, float a) { y[threadIdx.x] = a * x[threadIdx.x]; }
)";

std::string scale_spec(const std::string& expect, const std::string& call, const std::string& rest = "") {
  return R"(
  params: {n: 32, t: 2}
  buffers:
    x: {input: f32, size: n}
    y: {output: f32, size: n, expect: ")" +
         expect + "\"}\n  variants:\n    k: {call: \"" + call + "\", grid: 1, block: 32}\n" + rest;
}

class OwnProgram : public VerdictTest {
 protected:
  void expect_check_refuses(const std::string& benchmark, const std::string& message) {
    expect_refusal({"check", spec_for(benchmark)}, message);
  }
};

TEST_P(OwnProgram, ANameOfTheSourcesIsNotTakenForAParameterInAnotherLetterCase) {
  for (const char* definition : {"#define N 4", "constexpr int N = 4;", "namespace sizes { enum { N = 4 }; }"}) {
    scratch.write("k.cu", definition + std::string(scale_source));
    expect_check_refuses(scale_spec("4 * x[i]", "scale(x, y, N)"), "the source defines `N`, and the spec has `n`");
    expect_check_refuses(scale_spec("x[i]", "scale(x, y, 1)", "where: N > 1"), "the source defines `N`");
  }
  scratch.write("k.cu", "void launch(int T) { const int N = 4; }" + std::string(scale_source));
  EXPECT_THAT(verdicts(scale_spec("16 * x[i]", "scale(x, y, N / T)")), ElementsAre("k ok"));
}

TEST_P(OwnProgram, ASlipBetweenTheTwoLanguagesIsRefusedWithBothSpellings) {
  scratch.write("k.cu", scale_source);
  const auto expect_slip = [&](const std::string& expect, const std::string& message, const std::string& rest = "") {
    expect_check_refuses(scale_spec(expect, "scale(x, y, 1)", rest), message);
  };
  expect_slip("x[i] * (1 / n)", "write `1.0 * 1 / n` for the real quotient, or `long(1 / n)`");
  expect_slip("1 / (n - 1) * x[i]", "`1 / (n - 1)` drops its remainder");
  expect_slip("pow(x[i], 1 / 3)", "`1 / 3` drops its remainder");
  expect_slip("x[i] * (2^10)", "write `pow(2, 10)` for the power, or `2 xor 10`");
  expect_slip("x[i] * (1 / t)", "`1 / t` drops its remainder");
  expect_slip("x[i] * (1 / t)", "only the sweep's other values make `1 / t` a real quotient", "sweep: {t: [2, 2.0]}");
}

TEST_P(OwnProgram, CppThatMeansWhatItSaysIsNoSlip) {
  scratch.write("k.cu", scale_source);
  EXPECT_THAT(verdicts(scale_spec("x[i] * 3 / n * (n / 4) + 0 * x[n / 3 + i / 5] * (i * 31 ^ 7) + 0.0 * long(n / 5) + "
                                  "0 * (static_cast<double>(t) / n * x[i] + (int)(n / 5) * x[i]) + "
                                  "(i < n / 3 ? 0 : 1.0 * 0 / t)",
                                  "scale(x, y, 0.75)")),
              ElementsAre("k ok"));
}

TEST_P(OwnProgram, TheSourcesDefaultArgumentsAreCpp) {
  scratch.write("k.cu", R"(
namespace ops {
constexpr int width = 7;
__global__ void scale(const float* x, float* y, const float a = width / 2, int b = 2 ^ 3, double c = 1 / 2) {
  y[threadIdx.x] = a * x[threadIdx.x] + b + c;
}
})");
  EXPECT_THAT(verdicts(scale_spec("3 * x[i] + 1", "ops::scale(x, y)")), ElementsAre("k ok"));
}

TEST_P(OwnProgram, ATemplatesDefaultsChooseAmongItsInstances) {
  scratch.write("k.cu", R"(
#define TWO 2
template <int A = TWO, int B = 0> __global__ void scale(const float* x, float* y) { y[threadIdx.x] = A * x[threadIdx.x] + B; }
template <class E, int B = 0> __global__ void any(const E* x, E* y) { y[threadIdx.x] = 2 * x[threadIdx.x] + B; }
void launch(const float* x, float* y) { scale<2, 4><<<1, 32>>>(x, y); any<float, 4><<<1, 32>>>(x, y); })");
  EXPECT_THAT(verdicts(scale_spec("2 * x[i]", "scale(x, y)", "    any: {call: \"any(x, y)\", grid: 1, block: 32}")),
              ElementsAre("k ok", "any ok"));
}

TEST_P(OwnProgram, AReplacedBlockIsNamedAndAVariantCanKeepItsOwn) {
  scratch.write("k.cu", scale_source);
  const std::string benchmark =
      scale_spec("x[i]", "scale(x, y, 1)",
                 "    kept: {call: \"scale(x, y, 1)\", grid: 1, block: 32, own_block: true}\nsweep: {block: [8, 16]}");
  EXPECT_THAT(warpsweep({"check", spec_for(benchmark)}).err,
              HasSubstr("replaces the own block of `k` (32); a variant"));
  EXPECT_THAT(verdicts(benchmark), ElementsAre("k wrong", "k wrong", "kept ok"));
  EXPECT_THAT(message_of("k"),
              HasSubstr("the sweep's block 16 replaced this variant's own, 32, which `own_block: true`"));
}

TEST_P(OwnProgram, AMacroThatIsTestedAndNeverDefinedGetsANotice) {
  scratch.write("k.cu",
                "#if USE_FAST && defined(GIVEN) && __CUDA_ARCH__\n#endif\n#ifndef TILE\n#define TILE 1\n#endif" +
                    std::string(scale_source));
  EXPECT_THAT(warpsweep({"check", spec_for(scale_spec("x[i]", "scale(x, y, 1)", "  flags: [-DGIVEN]"))}).err,
              HasSubstr("k.cu tests `USE_FAST`, which nothing here defines"));
}

TEST_P(OwnProgram, IncludesResolveThroughLinksAndMacros) {
  scratch.write("other/lib/a.h", "#include \"../config.h\"\n");
  scratch.write("other/config.h", "#define A 2\n");
  scratch.write("config.h", "#define A 100\n");
  std::filesystem::create_directory_symlink("other/lib", scratch.path() / "lib");
  scratch.write("inc/b.h", "#define B 3\n");
  scratch.write("other/lib/five.h", "#define C 5\n");
  scratch.write("k.cu", R"(#include "lib/a.h"
#include HEADER
#define QUOTED(x) #x
#define NAMED(x) QUOTED(lib/x.h)
#include NAMED(five)
__global__ void scale(const float* x, float* y) { y[threadIdx.x] = A * B * C * x[threadIdx.x]; })");
  EXPECT_THAT(verdicts(scale_spec("30 * x[i]", "scale(x, y)", "  flags: [\"-DHEADER=<b.h>\", -Iinc]")),
              ElementsAre("k ok"));
}

TEST_P(OwnProgram, CheckFindsAFunctionThatNothingDefines) {
  scratch.write("k.cu", R"(#include <cstdio>
__device__ float helper(float);
__global__ void scale(const float* x, float* y) { printf("!"); y[threadIdx.x] = helper(x[threadIdx.x]); })");
  expect_check_refuses(scale_spec("x[i]", "scale(x, y)", "  flags: [-rdc=true]"),
                       "calls `helper(float)`, and does not define it");
}

TEST_P(OwnProgram, StrictFailsOnAVariantThatWasWhollySkipped) {
  scratch.write("k.cu", scale_source);
  verdicts(scale_spec("x[i]", "scale(x, y, 1)",
                      "    huge: {call: \"scale(x, y, 1)\", grid: 1, block: 2048}\nmeasure: {audit: false}"));
  EXPECT_EQ(warpsweep({"report", "run"}).status, 0);
  const Result strict = warpsweep({"report", "run", "--strict"});
  EXPECT_EQ(strict.status, 1);
  EXPECT_THAT(strict.err, HasSubstr("every case of `huge` was skipped"));
}

WARPSWEEP_ON_EVERY_DEVICE(OwnProgram);

}  // namespace
}  // namespace warpsweep::test
