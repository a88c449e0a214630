// What is found in a described benchmark with a compiler and no GPU.
#include <boost/algorithm/string/replace.hpp>

#include "support/program.hpp"
#include "support/sources.hpp"

namespace warpsweep::test {
namespace {

using boost::replace_all_copy;

// With no headers it compiles quickly.
const std::string small_source = R"(
__constant__ float table[4];
struct Pair { int a, b; };
extern "C" __global__ void twice(const float* x, float* y, int n) { y[threadIdx.x] = SCALE * x[n] * table[0]; }
template <int BM, class Real> __global__ void tiled(const Real* x, Real* y) { static_assert(BM < 99, "too large"); *y = BM * *x; }
__global__ void paired(float* y, Pair pair) { *y = pair.a; }
)";

class DescribedCheck : public ProgramTest {
 protected:
  void SetUp() override {
    WARPSWEEP_NEED_NVCC();
    scratch.write("vector.cu", small_source);
  }

  // The call is on line 9, from column 13.
  static std::string calling(const std::string& call) {
    return twice_spec + "    plain: '" + call + "'\nsweep: {define: {SCALE: 2}}";
  }
  Result check(const std::string& text) { return warpsweep({"check", spec(text)}); }
  void expect_sound(const std::string& text) {
    const Result result = check(text);
    EXPECT_EQ(result.status, 0) << result.err;
  }
  void expect_mistake(const std::string& text, const std::string& message) {
    expect_refusal({"check", spec(text)}, message);
  }
  // `from` becomes `to` in a sound spec.
  void expect_mistake(const std::string& from, const std::string& to, const std::string& message) {
    expect_mistake(replace_all_copy(calling("twice(x, y, n)"), from, to), message);
  }
};

TEST_F(DescribedCheck, TheExamplesAreSoundAndTheReadmeHasTheFirst) {
  const std::filesystem::path shared = installed("share/warpsweep");
  EXPECT_THAT(warpsweep({"check", shared / "examples/blur/blur.yaml"}).out, HasSubstr("289 cases"));
  EXPECT_THAT(warpsweep({"check", shared / "examples/saxpy/saxpy.yaml"}).out, HasSubstr("12 cases"));
  EXPECT_THAT(read_file(shared / "README.md"), HasSubstr(read_file(shared / "examples/saxpy/saxpy.yaml")));
}

TEST_F(DescribedCheck, AWholeProgramBuildsWithAMacroThatWouldBreakItsHeaders) {
  scratch.write("matmul.cu", matmul_source);
  scratch.write("helpers/check.h", matmul_header);
  const Result result = warpsweep({"check", spec(matmul_spec + "sweep: {TILE: [8, 16], define: {T: [2, 4]}}"),
                                   "--format", "jsonl", "--out", "run"});
  ASSERT_EQ(result.status, 0) << result.err;
  const Words cases = lines_of(result.out);
  ASSERT_EQ(cases.size(), 5);
  EXPECT_THAT(cases.front(), HasSubstr(R"("variant":"naive","params":{"n":256,"dtype":"f32"},"knobs":{})"));
  EXPECT_THAT(cases.back(), HasSubstr(R"("knobs":{"TILE":16,"define.T":4},"launch":{"grid":"auto","block":"16x4"})"));
  EXPECT_THAT(read_file(scratch.path() / "run/plan.json"),
              AllOf(HasSubstr("helpers/check.h"), HasSubstr("\"format\": 2")));
}

TEST_F(DescribedCheck, ACallThatDoesNotSuitItsKernelIsRefusedAtItsPlace) {
  expect_mistake(calling("twise(x, y, n)"),
                 "spec.yaml:9:13: vector.cu has no kernel `twise`; it has twice, tiled, paired");
  expect_mistake(calling("twice(x, y)"),
                 "spec.yaml:9:13: `twice(const float*, float*, int)` takes 3 arguments, and this call gives 2");
  expect_mistake(calling("twice(x, y, n / 4)"), "spec.yaml:9:25: `n / 4` is 250.5, but parameter 3 of");
  expect_mistake(calling("twice(x, y, 2^31)"), "is int, which cannot hold it");
  expect_mistake(calling("twice(x, n, y)"), "spec.yaml:9:22: `n` is a number, but parameter 2");
  expect_mistake(calling("twice(x, y, x)"), "`x` is a buffer, but parameter 3");
  expect_mistake(calling("twice(y, x, n)"), "`y` is an output, but parameter 1");
  expect_mistake(calling("twice(x + 2000, y, n)"), "this lies outside `x`");
  expect_mistake(calling("twice(z, y, n)"), "spec.yaml:9:19: unknown name `z`");
  expect_mistake(calling("paired(y, 1)"), "is Pair; to pass a struct or a vector, write a plugin");
  expect_mistake(calling("tiled(x, y)"), "the source has `tiled<int BM, class Real>(const Real * x, Real * y)`");
  expect_mistake("input: f32", "input: f16", "spec.yaml:9:19: `x` is a buffer of f16, but parameter 1");
}

TEST_F(DescribedCheck, ACallMayBeWrittenAsCppWouldHaveIt) {
  for (const char* call : {"twice( x,y , (int) n );", "twice(&x[1], y + n / 2, 16u)", "tiled<2 * SCALE>(x, y)",
                           "::twice(NULL, (float*)y, static_cast<int>(x.size))", "tiled<2^3, f32>(x, y)"})
    expect_sound(calling(call));
  expect_sound(replace_all_copy(calling("twice((const float*)x, y, n)"), "input: f32", "input: half"));
}

TEST_F(DescribedCheck, AMistakeInTheDescriptionIsRefusedAtItsPlace) {
  expect_mistake("SCALE: 2", "SCALE: 2, SCALES: 1",
                 "spec.yaml:10:28: vector.cu never mentions the macro `SCALES`; did you mean `SCALE`?");
  expect_mistake(", expect: \"2 * x[i]\"", "", "spec.yaml:7:5: no right answer is given for `y`");
  expect_mistake("2 * x[i]", "2 * z[i]", "spec.yaml:7:40: `expect` does not compile: identifier \"z\" is undefined");
  expect_mistake("2 * x[i]", "2 * y[i]", "`y` is neither");
  expect_mistake("f32, size: n}", "f32, size: n * SCALE}", "`SCALE` may differ between the variants");
  expect_mistake("f32, size: n}", "f32, size: x.size}", "the size of `x` depends on itself");
  expect_mistake("f32, size: n}", "f23, size: n}", "unknown type `f23`");
  expect_mistake("f32, size: n}", "f32, size: n, symbol: tabel}",
                 "no __constant__ or __device__ variable `tabel`; did you mean `table`?");
  expect_mistake("f32, size: n}", "f32, size: n, symbol: table}",
                 "`x` has 4008 bytes, and the variable `table` only 16");
  expect_mistake("f32, size: n}", "f32, size: n, random: [1, 0]}", "the lower first");
  expect_mistake("  buffers:", "  knobs: {unroll: 2}\n  buffers:", "no variant uses the knob `unroll`");
  expect_mistake("vector.cu", "vectors.cu", "spec.yaml:3:11: there is no file vectors.cu");
}

TEST_F(DescribedCheck, AMistakeInTheSourceGivesTheCompilersOwnLine) {
  expect_mistake("sweep: {define: {SCALE: 2}}", "", "vector.cu(4): error: identifier \"SCALE\" is undefined");
  expect_mistake("SCALE: 2", "SCALE: 2, BM: 64", "for the latter, use `knobs`");
}

TEST_F(DescribedCheck, AVariantIsSoundIfSomeConfigurationBuilds) {
  expect_sound(replace_all_copy(calling("tiled<SCALE>(x, y)"), "SCALE: 2", "SCALE: [100, 2]"));
  const Result result = check(replace_all_copy(calling("tiled<SCALE>(x, y)"), "SCALE: 2", "SCALE: 100"));
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, AllOf(HasSubstr("no configuration of `plain`"), HasSubstr("too large")));
}

TEST_F(DescribedCheck, AFileGivesItsBufferATypeAndASizeAndIsPartOfTheProblem) {
  const std::filesystem::path arrays = installed("share/warpsweep/tests/data/arrays");
  const auto with_file = [&](const std::string& file, const std::string& buffer) {
    std::filesystem::copy(arrays / file, scratch.path() / "x.npy", std::filesystem::copy_options::overwrite_existing);
    return replace_all_copy(calling("twice(x, y, x.size)"), "input: f32, size: n", buffer);
  };
  const auto cases_with = [&](const std::string& file) {
    return warpsweep({"check", spec(with_file(file, "input: x.npy")), "--format", "jsonl"}).out;
  };
  EXPECT_THAT(cases_with("f32.npy"), HasSubstr("data.hash"));
  EXPECT_EQ(cases_with("f32.npy"), cases_with("f32.npy"));
  expect_mistake(with_file("fortran.npy", "input: x.npy"), "spec.yaml:6:16: cannot use x.npy: it is in Fortran order");
  EXPECT_NE(cases_with("f32.npy"), cases_with("scalar.npy"));
  expect_mistake(with_file("f32.npy", "input: f32, size: n, file: x.npy"), "x.npy holds 6 numbers, but `x` has 1002");
  expect_mistake(with_file("f16.npy", "input: f32, file: x.npy"), "x.npy holds f16, but `x` is f32");
}

TEST_F(DescribedCheck, PtxAndCubinsAreCheckedAsFarAsTheyTell) {
  for (const std::string kind : {"ptx", "cubin"}) {
    const std::string file = "built." + kind;
    ASSERT_TRUE(run_program({"nvcc", "-" + kind, "-arch=sm_90", "-DSCALE=2", scratch.path() / "vector.cu", "-o",
                             scratch.path() / file})
                    .succeeded);
    const std::string start = replace_all_copy(twice_spec, "vector.cu", file) + "    plain: ";
    expect_sound(start + "'twice(x, y, n)'");
    expect_mistake(start + "'twice(x, y, x)'", "has 4 bytes");
    expect_mistake(start + "'paired(y)'", "`paired(float*, Pair)` takes 2 arguments");
    expect_mistake(start + "'thrice(y)'", file + " has no kernel `thrice`; it has");
    expect_mistake(start + "'twice(x, y, n)'\nsweep: {define: {SCALE: 2}}", "is compiled already");
    scratch.write(file, "not what it says");
    expect_mistake(start + "'twice(x, y, n)'", file);
  }
}

TEST_F(DescribedCheck, WithNoCompilerItSaysWhatIsMissing) {
  variables["PATH"] = "/nowhere";
  expect_mistake(calling("twice(x, y, n)"), "there is no nvcc on the PATH");
}

TEST_F(DescribedCheck, NoPathOrValueReachesAShell) {
  const std::string odd = "a b$(touch made)`touch made`;";
  scratch.write(odd + "/" + odd + ".cu", "#include <own.h>\nconst char* text = TEXT;\n" + small_source);
  scratch.write(odd + "/include/own.h", "");
  scratch.write(odd + "/spec.yaml",
                replace_all_copy(calling("twice(x, y, n)"), "vector.cu",
                                 "'" + odd + ".cu'\n  flags: [-Iinclude, '-DTEXT=\"$(touch made), `touch made`\"']"));
  variables["TMPDIR"] = scratch.path() / odd;
  const Result result = warpsweep({"check", odd + "/spec.yaml"});
  EXPECT_EQ(result.status, 0) << result.err;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path()))
    EXPECT_NE(entry.path().filename(), "made");
  expect_mistake("vector.cu", "vector.cu\n  flags: ['-O3;touch']", "nvcc would give `-O3;touch` to a shell");
}

TEST_F(DescribedCheck, ADraftIsRefusedUntilItIsFilledInAndIsThenSound) {
  std::filesystem::copy(installed("share/warpsweep/examples/blur/blur.cu"), scratch.path());
  ASSERT_EQ(warpsweep({"new", "--from", "blur.cu"}).out, "warpsweep check blur.yaml\n");
  const std::string draft = read_file(scratch.path() / "blur.yaml");
  EXPECT_THAT(draft, AllOf(HasSubstr("in: {input: f32"), HasSubstr("symbol: weights"), HasSubstr("SHARED: [TODO]"),
                           HasSubstr("call: \"blur(out, in, n)\"")));
  expect_refusal({"check", "blur.yaml"}, "blur.yaml:5:8: this TODO is left for you to fill in");
  expect_sound(replace_all_copy(replace_all_copy(draft, "reference: TODO", "reference: blur_plain"), "TODO", "4"));
  expect_refusal({"new", "--from", "blur.cu"}, "blur.yaml is in the way");
  EXPECT_EQ(read_file(scratch.path() / "blur.yaml"), draft);
}

TEST_F(DescribedCheck, ADraftHasATemplatesKnobsAndTypesAndTheFilesOwnMacros) {
  scratch.write("src/matmul.cu", matmul_source);
  ASSERT_EQ(warpsweep({"new", "product", "--from", "src/matmul.cu"}).status, 0);
  EXPECT_THAT(read_file(scratch.path() / "product.yaml"),
              AllOf(HasSubstr("source: src/matmul.cu"), HasSubstr("kernels::tiled<TILE, dtype>(n, alpha, A, B, C)"),
                    HasSubstr("C: {output: dtype"), HasSubstr("define:  # The values to try.\n    T: [1]\n")));
}

}  // namespace
}  // namespace warpsweep::test
