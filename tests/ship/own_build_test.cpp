// The user's own build, from `best`'s output, makes the code that was measured.
#include <boost/algorithm/string/trim.hpp>
#include <nlohmann/json.hpp>
#include <regex>

#include "build/builder.hpp"
#include "build/commands.hpp"
#include "model/text.hpp"
#include "ptx/declarations.hpp"
#include "support/program.hpp"
#include "system/program.hpp"
#include "worker/recipes.hpp"

namespace warpsweep::test {
namespace {

// The kernel `k`, with no line information, comments or numbers of labels, which differ with the files around it.
std::string instructions_of_kernel(const std::string& ptx) {
  static const std::regex noise(R"(//.*|\.loc\s.*|\$L__(func|tmp)\w+:|BB\d+)");
  const ptx::Declarations declarations(ptx);
  const std::string text(declarations.needed_by({"k"}).back()->text);
  return join(split(std::regex_replace(text, noise, ""), " \t\n"), " ");
}

class Handover : public ProgramTest {
 protected:
  void SetUp() override { WARPSWEEP_NEED_NVCC(); }

  // The kernel's `body` sets y to twice x. The search gives the emulator's run a winner.
  void write(const std::string& head, const std::string& body, const std::string& flags, const std::string& macros) {
    scratch.write("k.cu",
                  head + "\nextern \"C\" __global__ void k(const float* x, float* y, int n) {\n" + body + "\n}\n");
    spec("benchmark:\n  source: k.cu\n  flags: [" + flags + R"yaml(]
  buffers:
    x: {input: f32, size: 64}
    y: {output: f32, size: 64, expect: "2 * x[i]"}
  variants:
    k: {call: "k(x, y, 64)", grid: 1, block: 32}
measure: {audit: false}
search: {cases: 8, minimize: load_sectors}
sweep: {define: )yaml" +
         macros + "}");
  }

  void run(const std::string& folder, Words more = {}) {
    more.insert(more.begin(), {"run", "spec.yaml", "--device", "emulator", "--out", folder});
    const Result result = warpsweep(more);
    ASSERT_EQ(result.status, 0) << result.out << result.err;
  }
  Result best(const std::string& format, const std::string& folder = "run") {
    return warpsweep({"best", folder, "--format", format});
  }

  // Makes each configuration a winner in turn, and returns how many different kernels they give. A `;` parts the
  // settings.
  size_t expect_same_ptx(const Words& configurations, bool with_header = false) {
    std::set<std::string> kernels;
    for (const std::string& configuration : configurations) {
      remove_all(scratch.path() / "run");
      Words options;
      for (const std::string& setting : split(configuration, ";")) options.push_back("--set=" + setting);
      run("run", options);
      const Recipe recipe =
          Recipes::of(Run::open(scratch.path() / "run")).needed_by(records().front().which, "").front().recipe;
      const std::string measured = instructions_of_kernel(Builder().get(recipe).ptx);
      scratch.write("best.h", best("header").out);
      const std::string command = "cd " + shell_line({scratch.path()}) + " && " + shell_line({nvcc()}) +
                                  " -ptx k.cu -o own.ptx " +
                                  (with_header ? "-include best.h -arch=sm_90a" : boost::trim_copy(best("flags").out));
      const ProgramResult built = run_program({"bash", "-c", command});
      EXPECT_TRUE(built.succeeded) << command << built.err;
      EXPECT_EQ(instructions_of_kernel(read_file(scratch.path() / "own.ptx")), measured) << configuration;
      kernels.insert(measured);
    }
    return kernels.size();
  }
};

constexpr const char* stepped_loop =
    "for (int i = threadIdx.x * STEP; i < n; i += 32 * STEP)\n for (int j = i; j < i + STEP; ++j) y[j] = 2 * x[j];";

TEST_F(Handover, ASourceThatRedefinesAMacroKeepsItsOwnRule) {
  write("#ifndef STEP\n#define STEP 1\n#endif\n#if STEP > 2\n#undef STEP\n#define STEP 1\n#endif", stepped_loop, "",
        "{STEP: [1, 2, 3]}");
  EXPECT_EQ(expect_same_ptx({"STEP=1", "STEP=2", "STEP=3"}), 2);
}

TEST_F(Handover, AnIncludedHeaderSeesTheMacrosAndTheFlagsAreCarried) {
  scratch.write("config.h", "#if WIDE\n#define STEP 2\n#else\n#define STEP 1\n#endif\n");
  scratch.write("inc/shape.h", "template <int A, int B> struct Shape { static constexpr int sum = A + B; };\n");
  write("#include <shape.h>",
        "if (n == SHAPE::sum + __CUDA_ARCH__ + OFFSET) y[0] = 1 / x[0];\n" + std::string(stepped_loop),
        "-include, config.h, -Iinc, --use_fast_math, -DOFFSET=5",
        "{WIDE: [0, 1], SHAPE: [Shape<1, 2>, Shape<64, 64>]}");
  run("all");
  EXPECT_EQ(records("all").size(), 4);
  EXPECT_EQ(expect_same_ptx({"WIDE=0;SHAPE=Shape<1, 2>", "WIDE=1;SHAPE=Shape<1, 2>", "WIDE=0;SHAPE=Shape<64, 64>",
                             "WIDE=1;SHAPE=Shape<64, 64>"}),
            4);
  EXPECT_THAT(
      nlohmann::json::parse(best("json").out).at(0).at("flags").get<Words>(),
      testing::IsSupersetOf({"-DSHAPE=Shape<64\\, 64>", "--use_fast_math", "-gencode=arch=compute_90a,code=sm_90a"}));
}

TEST_F(Handover, TheFlagsBuildAKernelThatOnlyItsOwnGpuCanRun) {
  write("",
        "asm volatile(\"wgmma.fence.sync.aligned;\");\n" +
            std::string("if (threadIdx.x < n) y[threadIdx.x] = STEP * x[threadIdx.x];"),
        "", "{STEP: 2}");
  run("run", {"--set=block=128"});
  const ProgramResult built =
      run_program({"bash", "-c", "cd " + shell_line({scratch.path()}) + " && nvcc -c k.cu " + best("flags").out});
  EXPECT_TRUE(built.succeeded) << built.err;
}

TEST_F(Handover, AMacroInAPragmaUnrollCanBeSwept) {
  write("", "#pragma unroll UNROLL\nfor (int i = threadIdx.x; i < n; i += 32) y[i] = 2 * x[i];", "",
        "{UNROLL: [1, 2, 8]}");
  EXPECT_EQ(expect_same_ptx({"UNROLL=1", "UNROLL=2", "UNROLL=8"}, true), 3);
  EXPECT_THAT(best("flags").err, HasSubstr("nvcc expands no macro in `#pragma unroll UNROLL`"));
}

TEST_F(Handover, AnAxisThatChangesNothingIsNamedAndNotHandedOn) {
  write("#define THREADS 256\nint threads() { return THREADS + NEEDED; }", stepped_loop, "-DTHREADS_EACH=1",
        "{THREADS: [4, 256], NEEDED: [1, 2], STEP: [1, 2]}");
  run("run");
  EXPECT_THAT(warpsweep({"report", "run"}).out, HasSubstr("`THREADS` is not tuned"));
  EXPECT_THAT(best("flags").out,
              testing::MatchesRegex("-DNEEDED=. -DSTEP=1 -DTHREADS_EACH=1 -gencode=arch=compute_90a,code=sm_90a\n"));
  EXPECT_THAT(
      best("table").out,
      AllOf(HasSubstr("`THREADS` is not tuned: its values all give `k` one binary and one launch, so it is left"),
            HasSubstr("`NEEDED` is not tuned"), Not(HasSubstr("`STEP` is not"))));
}

}  // namespace
}  // namespace warpsweep::test
