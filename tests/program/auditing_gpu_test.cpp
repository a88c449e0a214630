// The passes of an audit that need a GPU's case: `schedules`, `bounds` and `emulator`.
#include <set>

#include "model/text.hpp"
#include "support/verdicts.hpp"

namespace warpsweep::test {
namespace {

class AuditingGpu : public VerdictTest {
 protected:
  // The kernel `copy<Slip>` should copy n floats. Slip 0 is right.
  Words verdicts_of(const std::string& source, const std::string& more) {
    scratch.write("k.cu", source);
    return verdicts(R"yaml(
  params: {n: 2^23}
  buffers:
    spare: {input: f32, size: 4}
    x: {input: f32, size: n}
    y: {output: f32, size: n, expect: "x[i]"}
  variants:
    right: {call: "copy<0>(x, y, n)", block: 64, shared: 260}
    slip: {call: "copy<1>(x, y, n)", block: 64, shared: 260}
)yaml" + more);
  }
  Result replay_last() { return warpsweep({"replay", "run", to_hex(records().back().which.id)}); }
};
WARPSWEEP_ON_A_GPU(AuditingGpu);

TEST_P(AuditingGpu, PoisonShowsAnUnwrittenReadOfDynamicSharedMemory) {
  EXPECT_THAT(verdicts_of(R"(template <int Slip> __global__ void copy(const float* x, float* y, int) {
  extern __shared__ volatile float pad[];
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (!Slip) pad[threadIdx.x] = 0;
  y[i] = x[i] + (__float_as_uint(pad[threadIdx.x]) == 0xfbfbfbfb);
})",
                          "measure: {passes: schedules}"),
              ElementsAre("right ok", "slip wrong"));
  EXPECT_THAT(message_of("slip"), StartsWith("the audit's `schedules` pass: with warps delayed"));
  EXPECT_THAT(replay_last().out, AllOf(StartsWith("wrong"), HasSubstr("with warps delayed")));
}

TEST_P(AuditingGpu, ADisturbedBuildThatHangsConvictsNothing) {
  EXPECT_THAT(verdicts_of(R"(template <int Slip> __global__ void copy(const float* x, float* y, int) {
  extern __shared__ volatile float pad[];
  if (!Slip) pad[threadIdx.x] = 0;
  while (Slip && __float_as_uint(pad[0]) == 0xfbfbfbfb) {}
  y[blockIdx.x * 64 + threadIdx.x] = x[blockIdx.x * 64 + threadIdx.x];
})",
                          "measure: {passes: schedules, timeout: 2}"),
              ElementsAre("right ok", "slip ok"));
  EXPECT_THAT(printed, HasSubstr("the audit's `schedules` pass did not run: the disturbed kernels did not finish"));
}

TEST_P(AuditingGpu, AStrayReadNamesItsBufferItsEndAndItsLine) {
  EXPECT_THAT(verdicts_of(R"(template <int Slip> __global__ void copy(const volatile float* x, float* y, int) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  const float unused = x[i - Slip];
  y[i] = x[i];
})",
                          ""),
              ElementsAre("right ok", "slip wrong"));
  EXPECT_THAT(message_of("slip"),
              AllOf(StartsWith("the audit's `bounds` pass"), HasSubstr("of input `x` against an unmapped page"),
                    HasSubstr("the emulator finds: k.cu:3: a read before the start of input `x`")));
  EXPECT_THAT(replay_last().out, HasSubstr("illegal memory access"));
}

// The last set-up of `bounds` starts from the contents of the set-up before, whose pointers are then stale.
TEST_P(AuditingGpu, AnInputThatPointsIntoAnotherBufferIsNotConvicted) {
  scratch.write("pointing.cu", R"(#include <warpsweep/plugin.cuh>
__global__ void follow(const uint64_t* addresses, int* y) { y[threadIdx.x] = *(const int*)addresses[threadIdx.x]; }
struct Pointing {
  ws::Buffer<int> x, y;
  ws::Buffer<uint64_t> addresses;
  static void describe(ws::Schema<Pointing>& s) {
    s.name("pointing");
    s.variant("follow", &Pointing::run).own_shape();
  }
  void setup(ws::Setup& s) {
    x = s.input(s.random<int>(32));
    addresses = s.input(ws::Values<uint64_t>(32, [first = x.data()](size_t i) { return uint64_t(first + i); }));
    y = s.output<int>(32);
    s.expect(y, x.initial);
  }
  void run(ws::Launch& launch) { launch.with(1, 32)(follow, addresses.data(), y.data()); }
};
WARPSWEEP_PLUGIN(Pointing))");
  scratch.write("spec.yaml", "plugins: pointing.cu\nbenchmark: pointing\nmeasure: {passes: bounds}");
  warpsweep({"run", "spec.yaml", "--out", "run", "--device", GetParam()});
  EXPECT_THAT(statuses(), ElementsAre("follow ok"));
  EXPECT_THAT(records().back().outcome.audit.value_or(Audit{}).passes,
              ElementsAre(::testing::Field(&PassResult::end, PassResult::End::passed)));
}

TEST_P(AuditingGpu, ASlowReferencesAnswersAreWorkedOutOnceEachByMoreThanOneProcess) {
  variables["WARPSWEEP_CACHE_DIR"] = scratch.path() / "cache";
  variables["CALLS"] = scratch.path() / "calls";
  scratch.write("k.cu", R"(#include <unistd.h>
#include <fstream>
__global__ void twice(const float* x, float* y) { y[threadIdx.x] = 2 * x[threadIdx.x]; __nanosleep(100000); }
void slowly_twice(const float* x, float* y) {
  std::ofstream(getenv("CALLS"), std::ios::app) << getpid() << std::endl;
  sleep(1);
  for (int i = 0; i < 32; ++i) y[i] = 2 * x[i];
})");
  EXPECT_THAT(verdicts(R"yaml(
  buffers: {x: {input: f32, size: 32}, y: {output: f32, size: 32}}
  variants: {twice: {call: "twice(x, y)", grid: 1, block: 32}, slow: {cpu: "slowly_twice(x, y)"}}
measure: {passes: inputs})yaml"),
              ElementsAre("twice ok"));
  const Words callers = lines_of(read_file(scratch.path() / "calls"));
  EXPECT_EQ(callers.size(), 5U);
  EXPECT_GT(std::set(callers.begin(), callers.end()).size(), 1U);
}

TEST_P(AuditingGpu, TheEmulatorFindsAnOverrunInAFewBlocksAndStrictAsksForASmallSize) {
  const std::string source = R"(template <int Slip> __global__ void copy(const float* x, float* y, int) {
  extern __shared__ volatile float held[];
  const int i = blockIdx.x * 64 + threadIdx.x;
  held[threadIdx.x + 2 * Slip] = x[i];
  y[i] = held[threadIdx.x + 2 * Slip];
})";
  const std::string small = "sweep: {variant: right}\nemulator: {n: 256}";
  EXPECT_THAT(verdicts_of(source, "measure: {passes: emulator}"), ElementsAre("right ok", "slip wrong"));
  EXPECT_THAT(message_of("slip"), StartsWith("the audit's `emulator` pass: k.cu:4: a write past the end"));
  EXPECT_THAT(replay_last().out, HasSubstr("k.cu:4: a write past the end"));
  EXPECT_THAT(warpsweep({"report", "run", "--strict"}).err, HasSubstr("give a smaller size under `emulator:`"));
  EXPECT_THAT(warpsweep({"best", "run"}).out, HasSubstr("pass ran only in part"));
  verdicts_of(source, small);
  EXPECT_EQ(warpsweep({"report", "run", "--strict"}).status, 0);
  EXPECT_THAT(printed, AllOf(HasSubstr("; audited"), Not(HasSubstr("the audit's"))));
}

TEST_P(AuditingGpu, ABuiltPluginGetsEveryPassAndClosedCodeGetsTwo) {
  run("benchmark: transpose\nsweep: {variant: [tiled, cublas], rows: 2048}\nemulator: {rows: 64}", {"--strict"});
  EXPECT_THAT(warpsweep({"report", "run", "--format", "csv"}).out,
              AllOf(HasSubstr("inputs: passed | schedules: passed | bounds: passed | emulator: passed"),
                    HasSubstr("inputs: passed | schedules: not run | bounds: passed | emulator: not run")));
  EXPECT_EQ(warpsweep({"report", "run", "--strict"}).status, 0);
}

TEST_P(AuditingGpu, ABuiltPluginsLatentRaceIsConvicted) {
  for (const std::string pass : {"schedules", "emulator"}) {
    remove_all(scratch.path() / "run");
    run("benchmark: latent\nmeasure: {passes: " + pass + "}");
    EXPECT_THAT(statuses(), ElementsAre("right ok", "no_second_barrier wrong"));
    EXPECT_THAT(records().back().outcome.message, StartsWith("the audit's `" + pass + "` pass"));
  }
}

}  // namespace
}  // namespace warpsweep::test
