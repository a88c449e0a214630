// What is found in a described benchmark with a compiler and no GPU.
#include <fmt/format.h>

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
__global__ void by_rows(const float x[][64], float (*y)[64], float times = 2.f, const float* bias = nullptr) { **y = times * **x; }
__global__ void batched(const float* const* x, float* y) { *y = **x; }
#define WIDTH 16
#define LOAD(p) (*(p))
constexpr int HEIGHT = 8;
#ifdef FAST
#endif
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
                 "spec.yaml:9:13: vector.cu has no kernel `twise`; it has twice, tiled, paired, by_rows, batched");
  expect_mistake(calling("twice(x, y)"),
                 "spec.yaml:9:13: `twice(const float*, float*, int)` takes 3 arguments, and this call gives 2");
  expect_mistake(calling("twice(x, y, n / 4)"), "spec.yaml:9:25: `n / 4` is 250.5, but parameter 3 of");
  expect_mistake(calling("twice(x, y, 2^31)"), "is int, which cannot hold it");
  expect_mistake(calling("twice(x, n, y)"), "spec.yaml:9:22: `n` is a number, but parameter 2");
  expect_mistake(calling("twice(x, y, x)"), "`x` is a buffer, but parameter 3");
  expect_mistake(calling("twice(y, x, n)"), "`y` is an output, but parameter 1");
  expect_mistake(calling("twice(x + 2000, y, n)"), "this lies outside `x`");
  expect_mistake(calling("twice(z, y, n)"), "spec.yaml:9:19: unknown name `z`");
  expect_mistake(calling("paired(y, 1)"), "is Pair; to pass a struct or a vector, list it under `structs`");
  expect_mistake(calling("paired(y, {1, 2})"), "spec.yaml:9:23: to pass a struct or a vector, list it under `structs`");
  expect_mistake(calling("twice(x, y, Op::add)"), "does not know the source's names; give its number");
  expect_mistake(calling("batched(x, y)"), "to pass an array of pointers, write the launch as `host`");
  expect_mistake(calling("by_rows(x, y, 1e60)"), "is float, which cannot hold it");
  expect_mistake(calling("twice(x, x, n)"), "spec.yaml:7:5: no variant is given `y`");
  expect_mistake(calling("tiled(x, y)"), "the source has `tiled<int BM, class Real>(const Real * x, Real * y)`");
  expect_mistake("input: f32", "input: f16", "spec.yaml:9:19: `x` is a buffer of f16, but parameter 1");
}

TEST_F(DescribedCheck, AStructOrATensorMapThatDoesNotFitIsRefusedAtItsPlace) {
  const auto with = [](const std::string& keys) {
    return replace_all_copy(calling("paired(y, pair)"), "  variants:", "  " + keys + "\n  variants:");
  };
  expect_sound(with("structs: {pair: {size: 8, 4: n / 2, 0: {i16: -1}}}"));
  expect_mistake(with("structs: {pair: {size: 12}}"), "`pair` is a struct of 12 bytes, but parameter 2");
  expect_mistake(with("structs: {pair: {0: 1}}"), "`pair` needs its `size`");
  expect_mistake(with("structs: {pair: {size: 8, a: 1}}"), "a field's offset is a count of bytes");
  expect_mistake(with("structs: {pair: {size: 8, 0: x, 4: 1}}"), "starts at byte 4, within the one before it");
  expect_mistake(with("structs: {pair: {size: 8, 4: x}}"), "ends beyond the struct's `size`");
  expect_mistake(with("structs: {pair: {size: 8, 0: 2^40}}"), "u32 cannot hold 1099511627776");
  expect_mistake(with("structs: {pair: {size: 8, 0: m}}"), "unknown name `m`");
  expect_mistake(with("structs: {pair: {size: 8}, x: {size: 8}}"), "`x` names something else");
  expect_mistake(with("tensor_maps: {pair: {of: x, sizes: [n], box: [64]}}"), "is a tensor map of 128 bytes");
  expect_mistake(with("tensor_maps: {pair: {of: n, sizes: [n], box: [64]}}"), "`of` takes a buffer");
  expect_mistake(with("tensor_maps: {pair: {of: x, sizes: [n, 2], box: [64]}}"), "as many sides");
  expect_mistake(with("tensor_maps: {pair: {of: x, sizes: [n], box: [64], swizzle: 3}}"), "one of 0, 32, 64, 128");
  expect_mistake("input: f32", "input: f32, members: [f32, f64]", "these members make a struct of 16 bytes");
  expect_mistake("input: f32", "input: f32, pointers: true", "`pointers` is for a buffer whose data comes from a file");
}

TEST_F(DescribedCheck, AVariantsOwnSourceHasItsOwnKernelsAndMacros) {
  scratch.write("edited.cu", "__global__ void twice(const float* x, float* y) { *y = *x * OTHER; }");
  const std::string both =
      twice_spec + "    plain: 'twice(x, y, n)'\n    edited: {source: edited.cu, call: 'twice(x, y)'}\n";
  expect_sound(both + "sweep: {define: {SCALE: 2, OTHER: [1, 2]}}");
  expect_mistake(replace_all_copy(both, "'twice(x, y)'", "'paired(y, 1)'") + "sweep: {define: {SCALE: 2, OTHER: 1}}",
                 "edited.cu has no kernel `paired`");
  expect_mistake(replace_all_copy(both, "edited.cu", "absent.cu"), "there is no file");
}

TEST_F(DescribedCheck, ACallMayBeWrittenAsCppWouldHaveIt) {
  for (const char* call : {"twice( x,y , (int) n );", "twice(&x[1], y + n / 2, 16u)", "tiled<2 * SCALE>(x, y)",
                           "::twice(NULL, (float*)y, static_cast<int>(x.size))", "tiled<2^3, f32>(x, y)",
                           "by_rows(x, y)", "by_rows(x, y, 1.f / sqrtf(n))", "twice(x, y, n * sizeof(float))"})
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
  expect_mistake("f32, size: n}", "i32, size: 4, symbol: table}", "holds i32, but the variable `table` holds float");
  expect_mistake("2 * x[i]", "x[i] ^ 2", "a power is pow(x, 2)");
  expect_mistake("f32, size: n}", "f32, size: n, random: [1, 0]}", "the lower first");
  expect_mistake("  buffers:", "  knobs: {unroll: 2}\n  buffers:", "no variant uses the knob `unroll`");
  expect_mistake("vector.cu", "vectors.cu", "spec.yaml:3:11: there is no file vectors.cu");
}

TEST_F(DescribedCheck, AMacroWhoseValuesWouldNotDoWhatTheySeemToIsRefused) {
  expect_mistake("SCALE: 2", "SCALE: 2, FAST: [0, 1]", "so 0 would turn it on; write [undefined, 1]");
  expect_mistake("SCALE: 2", "SCALE: 2, LOAD: 1", "the source's `LOAD` takes arguments");
  expect_mistake("vector.cu", "vector.cu\n  flags: [-DSCALE=3]", "`flags` has -DSCALE=3 too");
  expect_mistake("n: 1002", "n: 1002, SCALE: 3", "`SCALE` is a macro under `define` too");
  expect_sound(replace_all_copy(calling("twice(x, y, n)"), "SCALE: 2", "SCALE: 2, FAST: [undefined, 1]"));
}

TEST_F(DescribedCheck, ANameThatOnlyLooksLikeTheSourcesIsPointedOut) {
  const auto with_knob = [](const std::string& name, const std::string& sweep) {
    return fmt::format("{0}    plain: {{call: 'twice(x, y, n)', block: {1}}}\n  knobs: {{{1}: 8}}\nsweep: {{{2}}}",
                       twice_spec, name, sweep);
  };
  expect_mistake(with_knob("WIDTH", "define: {SCALE: 2}"), "`WIDTH` is a macro in the source, and a knob would not");
  expect_sound(with_knob("WIDTH", "define: {SCALE: 2, WIDTH: WIDTH}"));
  EXPECT_THAT(check(with_knob("HEIGHT", "HEIGHT: [8, 32], define: {SCALE: 2}")).err, HasSubstr("`HEIGHT` stays 8"));
  EXPECT_THAT(check(with_knob("HEIGHT", "define: {SCALE: 2}")).err, Not(HasSubstr("HEIGHT")));
}

TEST_F(DescribedCheck, AKnobThatAnotherIsWorkedOutFromGoesOnlyWhereThatOneGoes) {
  const std::string text = twice_spec + R"yaml(    plain: twice(x, y, n)
    tiled: tiled<BN>(x, y)
  knobs: {BM: 8, BN: 8}
sweep: {BM: [8, 16], BN: 2 * BM, define: {SCALE: 2}})yaml";
  EXPECT_THAT(lines_of(warpsweep({"check", spec(text), "--format", "jsonl"}).out),
              ElementsAre(Not(HasSubstr("BM")), HasSubstr(R"("BM":8,"BN":16)"), HasSubstr(R"("BM":16,"BN":32)")));
}

TEST_F(DescribedCheck, AMacroLeftUndefinedKeepsTheSourcesOwnDefault) {
  scratch.write("vector.cu",
                "#ifndef SCALE\n#define SCALE 7\n#endif\nstatic_assert(SCALE != 7, \"default\");" + small_source);
  EXPECT_THAT(check(replace_all_copy(calling("twice(x, y, n)"), "SCALE: 2", "SCALE: undefined")).err,
              HasSubstr("\"default\""));
  EXPECT_THAT(check(calling("twice(x, y, n)")).err, Not(HasSubstr("\"default\"")));
}

TEST_F(DescribedCheck, ASwitchIsReadAlikeWhereverItStands) {
  const auto with = [](const std::string& cooperative, const std::string& energy) {
    return twice_spec + "    plain: {call: 'twice(x, y, n)', cooperative: " + cooperative +
           "}\nsweep: {define: {SCALE: 2}}\nmeasure: {energy: " + energy + "}";
  };
  expect_sound(with("Yes", "Yes"));
  expect_mistake(with("maybe", "true"), "`cooperative` takes true or false, and not `maybe`");
  expect_mistake(with("true", "maybe"), "`energy` takes true or false, and not `maybe`");
}

TEST_F(DescribedCheck, AnExpectationMayNameTheStandardLibrarysMaths) {
  expect_sound(replace_all_copy(calling("twice(x, y, n)"), "2 * x[i]", "std::max(std::exp(x[i]), 0.0)"));
}

TEST_F(DescribedCheck, AMistakeInTheSourceGivesTheCompilersOwnLine) {
  expect_mistake("sweep: {define: {SCALE: 2}}", "", "vector.cu(4): error: identifier \"SCALE\" is undefined");
  expect_mistake("SCALE: 2", "SCALE: 2, BM: 64", "for the latter, use `knobs`");
  scratch.write("vector.cu", "#include <lost.h>\n" + small_source);
  expect_mistake(calling("twice(x, y, n)"), "lost.h: No such file or directory; name its folder in the spec");
}

TEST_F(DescribedCheck, ASourceMayIncludeTheSdksHeaders) {
  scratch.write("vector.cu", "#include <warpsweep/plugin.cuh>\n" + small_source);
  expect_sound(
      replace_all_copy(calling("twice(x, y, n)"), "source: vector.cu", "source: vector.cu\n  flags: [-std=c++20]"));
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
  EXPECT_THAT(cases_with("f32.npy"), AllOf(StartsWith(R"({"format":2,)"), HasSubstr("data.hash")));
  const auto cases_of = [&](const std::string& inputs) {
    const std::string text = "benchmark: {source: add.cu, buffers: {" + inputs +
                             ", y: {output: f32, size: 1, expect: '0'}}, variants: {add: {call: 'add(a, b, y)'}}}";
    return warpsweep({"check", spec(text), "--format", "jsonl"}).out;
  };
  scratch.write("add.cu", "__global__ void add(const float* a, const float* b, float* y) { *y = *a + *b; }");
  std::filesystem::copy(arrays / "scalar.npy", scratch.path() / "z.npy");
  EXPECT_EQ(cases_of("a: {input: x.npy}, b: {input: z.npy}"), cases_of("b: {input: z.npy}, a: {input: x.npy}"));
  EXPECT_NE(cases_of("a: {input: x.npy}, b: {input: z.npy}"), cases_of("b: {input: x.npy}, a: {input: z.npy}"));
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

TEST_F(DescribedCheck, ARunSaysWhenItsSourceHasBeenEdited) {
  const std::string text = "__global__ void fill(float* y) { y[threadIdx.x] = 1; }\r\n";
  scratch.write("fill.cu", text);
  scratch.write("fill.yaml", R"yaml(benchmark:
  source: fill.cu
  buffers: {y: {output: f32, size: 32, expect: 2}}
  variants: {plain: {call: "fill(y)", threads: 32, block: 32}})yaml");
  ASSERT_EQ(warpsweep({"run", "fill.yaml", "--device", "emulator", "--out", "run"}).status, 1);
  const auto retry = [&] { return warpsweep({"run", "run", "--retry", "wrong"}); };
  EXPECT_THAT(retry().err, Not(HasSubstr("has changed")));
  scratch.write("fill.cu", replace_all_copy(text, "= 1", "= 2"));
  const Result edited = retry();
  EXPECT_THAT(edited.err, HasSubstr("fill.cu has changed, but this run uses its own earlier copy"));
  EXPECT_EQ(edited.status, 1);
  remove(scratch.path() / "fill.cu");
  EXPECT_THAT(retry().err, Not(HasSubstr("has changed")));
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

}  // namespace
}  // namespace warpsweep::test
