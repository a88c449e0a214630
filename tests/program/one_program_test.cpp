// A run stays one program, whatever becomes of the compiler, the headers and the machine.
#include <csignal>

#include "build/commands.hpp"
#include "support/program.hpp"

namespace warpsweep::test {
namespace {

constexpr const char* padded_kernel = R"(
#ifndef PAD
#define PAD 0
#endif
__global__ void k(const float* x, float* y, int b) {
  __shared__ float t[32][32 + PAD];
  t[threadIdx.y][threadIdx.x] = x[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  y[threadIdx.y * 32 + threadIdx.x] = t[threadIdx.x][threadIdx.y];
})";

class OneProgram : public ProgramTest {
 protected:
  void SetUp() override { WARPSWEEP_NEED_NVCC(); }

  void plan(const std::string& first_lines, const std::string& flags, const std::string& sweep = "{b: [0, 1]}") {
    scratch.write("k.cu", first_lines + padded_kernel);
    const std::string file = spec("benchmark:\n  source: k.cu\n  flags: [" + flags + R"yaml(]
  knobs: {b: 0}
  buffers:
    x: {input: f32, size: 1024}
    y: {output: f32, size: 1024, expect: "x[i % 32 * 32 + i / 32]"}
  variants:
    k: {call: "k(x, y, b)", grid: 1, block: 32x32}
measure: {audit: false}
sweep: )yaml" + sweep);
    ASSERT_EQ(warpsweep({"check", file, "--device", "emulator", "--out", "run"}).status, 0);
  }
  void run_half() { ASSERT_EQ(warpsweep({"run", "run", "--shard", "0/2"}).status, 0); }

  // An nvcc that runs the shell's `lines` first.
  void wrap_nvcc(const std::string& lines) {
    scratch.write("nvcc", "#!/bin/bash\n" + lines + "\nexec '" + nvcc() + "' \"$@\"\n");
    permissions(scratch.path() / "nvcc", std::filesystem::perms::owner_all);
    variables["CUDACXX"] = scratch.path() / "nvcc";
    variables["WARPSWEEP_CACHE_DIR"] = scratch.path() / "cache";
  }
};

TEST_F(OneProgram, TheRunKeepsAHeaderThatAFlagIncludes) {
  scratch.write("config.h", "#define PAD 0\n");
  plan("", "-include, config.h");
  run_half();
  scratch.write("config.h", "#define PAD 1\n");
  ASSERT_EQ(warpsweep({"run", "run"}).status, 0);
  for (const Record& record : records()) EXPECT_EQ(record.outcome.metric("bank_conflicts"), 992);
}

TEST_F(OneProgram, AResumeThatWouldBuildSomethingElseSaysWhatChanged) {
  scratch.write("library/outer.h", "#include \"inner.h\"\n");
  scratch.write("library/inner.h", "#define PAD 0\n");
  plan("#include <outer.h>", "-isystem, library");
  run_half();

  variables["NVCC_APPEND_FLAGS"] = "-DOTHER=1";
  expect_refusal({"run", "run"}, "NVCC_APPEND_FLAGS was unset, and is now `-DOTHER=1`");
  EXPECT_THAT(warpsweep({"replay", "run", to_hex(records().front().which.id)}).err,
              HasSubstr("NVCC_APPEND_FLAGS was unset"));
  variables.clear();
  scratch.write("library/inner.h", "#define PAD 1\n");
  expect_refusal({"run", "run"}, "the header \"inner.h\" has changed");
  scratch.write("library/inner.h", "#define PAD 0\n");
  wrap_nvcc("[[ $1 == --version ]] && echo 'release 99.1, V99.1.2' && exit");
  expect_refusal({"run", "run"}, "and is now `99.1.2`");
  EXPECT_EQ(records().size(), 1);

  variables.clear();
  EXPECT_EQ(warpsweep({"run", "run"}).status, 0);
  EXPECT_EQ(records().size(), 2);
}

TEST_F(OneProgram, AHeaderThatChangesDuringASweepIsNamed) {
  scratch.write("library/pad.h", "#define PAD 0\n");
  plan("#include <pad.h>", "-isystem, library");
  wrap_nvcc("[[ -s main.cu ]] && echo '#define PAD 1' > '" + (scratch.path() / "library/pad.h").string() + "'");
  const Result result = warpsweep({"run", "run"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("the header <pad.h> has changed\nThat happened during the sweep"));
}

TEST_F(OneProgram, ACaseThatTheMachineKeptFromBeingBuiltIsTriedAgain) {
  for (const char* trouble : {"kill -9 $$", "echo 'cc1plus: fatal error: No space left on device' >&2; exit 1"}) {
    remove_all(scratch.path() / "run");
    remove_all(scratch.path() / "cache");
    plan("", "", "{define: {PAD: [0, 1]}}\nsearch: {cases: 2, minimize: bank_conflicts}");
    wrap_nvcc(std::string("if grep -qs 'define PAD 1' main.cu; then ") + trouble + "; fi");
    EXPECT_EQ(warpsweep({"run", "run"}).status, 1);
    EXPECT_THAT(warpsweep({"best", "run"}).err, HasSubstr("the machine's trouble kept 1 case from being built"));
    wrap_nvcc("");
    EXPECT_EQ(warpsweep({"run", "run"}).status, 0);
    EXPECT_THAT(warpsweep({"best", "run", "--format", "flags"}).out, testing::StartsWith("-DPAD=1 "));
  }
}

TEST_F(OneProgram, ACompilersCrashIsShownWithItsCommandAndLog) {
  plan("", "");
  wrap_nvcc(
      "if [[ -s main.cu ]]; then echo 'k.cu(3): internal error: assertion failed'; echo '1 catastrophic error'; exit "
      "4; fi");
  const Result result = warpsweep({"check", "spec.yaml"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, AllOf(HasSubstr("the compiler crashed"), HasSubstr("nvcc -cubin"),
                                HasSubstr("internal error: assertion failed")));
}

TEST_F(OneProgram, CheckNeedsNoDriverForAPluginThatLinksIt) {
  scratch.write("driver.cu", R"(
#include <cuda.h>
#include <warpsweep/plugin.cuh>
struct Driver {
  static void describe(ws::Schema<Driver>& s) {
    s.name("driver", "").variant("a", [](Driver&, ws::Launch&) { int v; cuDriverGetVersion(&v); }).own_shape();
  }
  void setup(ws::Setup& s) { s.unverified("a probe"); }
};
WARPSWEEP_PLUGIN(Driver))");
  scratch.write("driver.yaml", "plugins: {source: driver.cu, flags: [-lcuda]}\nbenchmark: driver\n");
  const Result result = warpsweep({"check", "driver.yaml"});
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(OneProgram, AKilledRunsScratchFoldersAreClearedByTheNextAndALiveOnesAreNot) {
  plan("", "");
  const std::filesystem::path temporary = scratch.path() / "tmp";
  create_directory(temporary);
  variables["TMPDIR"] = temporary;
  const std::string started = scratch.path() / "started";
  wrap_nvcc("if [[ -s main.cu ]] && mkdir '" + started + "'; then while [[ -d '" + started +
            "' ]]; do sleep 0.05; done; exit; fi");
  const pid_t first = start({"check", "spec.yaml"});
  while (!std::filesystem::exists(started)) usleep(10'000);
  EXPECT_EQ(warpsweep({"check", "spec.yaml"}).status, 0);
  EXPECT_FALSE(is_empty(temporary));
  kill(first, SIGKILL);
  finish(first);
  std::filesystem::remove(started);
  for (int tries = 0; tries < 20 && !is_empty(temporary); ++tries) warpsweep({"check", "spec.yaml"});
  EXPECT_TRUE(is_empty(temporary));
}

TEST_F(OneProgram, AReportThatCannotBeWrittenLeavesTheEarlierFile) {
  plan("", "");
  run_half();
  scratch.write("report.csv", "earlier");
  largest_file = 200;
  EXPECT_NE(warpsweep({"report", "run", "-o", "report.csv"}).status, 0);
  EXPECT_EQ(read_file(scratch.path() / "report.csv"), "earlier");
}

}  // namespace
}  // namespace warpsweep::test
