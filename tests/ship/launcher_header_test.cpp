// `best --format launcher`, in programs.
#include "support/shipping.hpp"

namespace warpsweep::test {
namespace {

class LauncherHeader : public Shipping {
 protected:
  // What `statements` print, where CUDA's runtime is a stand-in. `go` launches the task, and prints any error's number.
  Words printed_by(const std::string& task, const std::string& statements, const Words& runs = {"run"}) {
    const Result exported = best("launcher", runs);
    EXPECT_EQ(exported.status, 0) << exported.err;
    scratch.write("launcher.h", exported.out);
    const ProgramResult built = build(R"(
#include "launcher.h"
#include "stand_in_runtime.h"
namespace task = warpsweep_best::)" + task +
                                          R"(;
template <class... Parameters>
void go(Parameters... parameters) {
  if (const cudaError_t error = task::launch(nullptr, parameters..., nullptr, nullptr)) std::printf("error %d\n", error);
}
int main() {)" + statements + "}",
                                      {"-x", "c++", "--cudart=none", "--no-device-link",
                                       "-Xcompiler=-Wall,-Wextra,-Wpedantic,-Wshadow,-Werror"});
    EXPECT_TRUE(built.succeeded) << built.err;
    return lines_of(run_program({scratch.path() / "main"}).out);
  }

  void tune_by_threads(const std::string& benchmark_keys, const std::string& rest) {
    copy_data("scale.yaml");
    tune(
        "benchmark:\n  source: scale.cu\n  buffers: {x: {input: f32, size: n}, y: {output: f32, size: n, expect: '2 * "
        "x[i]'}}\n" +
            benchmark_keys + "\n" + rest,
        [](Record&) { return 1e-3; });
  }
};

TEST_F(LauncherHeader, ItPicksTheNearestKernelThatSuitsAndOtherwiseGivesAnError) {
  tune(copy_data("scale.yaml"), scale_timing);
  EXPECT_THAT(printed_by("scale", "for (long n : {1024, 1024, 480, 576, 1 << 20, 4096 + 64, 1000, 32, 0, -64}) go(n);"),
              ElementsAre(HasSubstr("Li64EEvPKfPf grid=16 "), HasSubstr("Li64EEvPKfPf grid=16 "),
                          HasSubstr("Li32EEvPKfPf grid=15 "), HasSubstr("Li64EEvPKfPf grid=9 "),
                          HasSubstr("Li128EEvPKfPf grid=8192 "), HasSubstr("Li64EEvPKfPf grid=65 "), "error 1",
                          "error 1", "error 1", "error 1"));
}

TEST_F(LauncherHeader, ItPicksByTheGpusModelAndThenByItsCapability) {
  tune(copy_data("scale.yaml"), scale_timing);
  for (const auto& [folder, capability, tile] : {std::tuple{"H200", 90, 32}, {"A100", 80, 128}}) {
    store_timed(folder, [name = folder, number = capability, quickest = tile](Record& record) {
      record.device = {.name = name, .compute_capability = static_cast<uint32_t>(number), .sms = 100};
      return number_of(record, "tile") == quickest ? 1e-3 : 2e-3;
    });
  }
  EXPECT_THAT(
      printed_by("scale", R"(
    const auto on = [](const char* model, int major) { gpu_model = model, gpu_major = major, ++gpu_number, go(1024); };
    on("NVIDIA H100", 9), on("H200", 9), on("A100", 8), on("GH200", 9), on("B200", 10);)",
                 {"run", "H200", "A100"}),
      ElementsAre(HasSubstr("Li64E"), HasSubstr("Li32E"), HasSubstr("Li128E"), HasSubstr("Li64E"), "error 209"));
}

TEST_F(LauncherHeader, AShapeThatFollowsTheProblemIsWorkedOutAgainAndAnArgumentMustFitItsType) {
  tune_by_threads("  params: {n: 64}\n  variants: {k: {call: 'by_threads(x, y, n)', threads: n}}",
                  "sweep: {block: 'min(n, 256)'}");
  EXPECT_THAT(
      printed_by("scale", "int_argument = 2; go(100), go(1001), go(1LL << 31);"),
      ElementsAre(HasSubstr("grid=1 block=100 argument=100"), HasSubstr("grid=4 block=256 argument=1001"), "error 1"));
  EXPECT_THAT(best("launcher").err, HasSubstr("verified only at sizes that fill its last block"));
}

TEST_F(LauncherHeader, AParameterThatReachedTheBuildOrThatTheLaunchNeverLearnsMustMatch) {
  copy_data("scale.yaml");
  scratch.write("fixed.cu",
                "__global__ void k(const float* x, float* y) { y[threadIdx.x] = 2 * x[threadIdx.x % N]; }\n"
                "template <int Size> __global__ void t(const float* x, float* y) { y[threadIdx.x] = 2 * x[threadIdx.x "
                "% Size]; }");
  for (const auto& [variant, macro] : {std::pair{"{call: 'k(x, y)', grid: 1, block: n}", "n"},
                                       {"{call: 't<2 * n>(x, y)', grid: 1, block: n}", "1"},
                                       {"{call: 'k(x, y)', grid: 1, block: 64}", "64"}}) {
    for (const char* folder : {"emulated", "run"}) remove_all(scratch.path() / folder);
    tune(std::string("benchmark:\n  source: fixed.cu\n  params: {n: 64}\n  buffers: {x: {input: f32, size: n}, y: "
                     "{output: f32, size: n, expect: '2 * x[i]'}}\n"
                     "  variants: {k: ") +
             variant + "}\nsweep: {define: {N: " + macro + "}}",
         [](Record&) { return 1e-3; });
    EXPECT_THAT(printed_by("fixed", "go(64), go(32);"), ElementsAre(HasSubstr("block=64"), "error 1")) << variant;
  }
}

TEST_F(LauncherHeader, ItFillsWhatTheRunnerFilledAndAllocatesScratchThatItIsNotGiven) {
  copy_data("scale.yaml");
  scratch.write("xor.cu",
                "__global__ void k(const float* x, float* y, int* zeros, int n) { if (threadIdx.x < n) y[threadIdx.x] "
                "+= x[threadIdx.x] + zeros[0]; }");
  tune(R"yaml(
benchmark:
  source: xor.cu
  params: {using: 64}
  buffers:
    stream: {input: f32, size: using}
    y: {output: f32, size: using, fill: 0, expect: "stream[i]"}
    zeros: {scratch: i32, size: using + 1, fill: 0}
  variants: {k: {call: "k(stream, y, zeros, using)", grid: 1}})yaml",
       [](Record&) { return 1e-3; });
  EXPECT_THAT(printed_by("xor_", R"(go(100); std::printf("%zu\n", task::scratch_bytes(200));)"),
              ElementsAre("allocate 512", "set 400 to 0", "set 404 to 0", HasSubstr("grid=1"), "free", "1024"));
}

TEST_F(LauncherHeader, EveryKindOfStepCompilesWithPlainNvcc) {
  tune(copy_data("steps.yaml"), [](Record&) { return 1e-3; });
  scratch.write("launcher.h", best("launcher").out);
  const ProgramResult built =
      build(read_file(scratch.path() / "steps_program.cpp.in"), {"-c", "--Werror=all-warnings"});
  EXPECT_TRUE(built.succeeded) << built.err;
}

using LauncherHeaderOnAGpu = DeviceTest;

TEST_P(LauncherHeaderOnAGpu, SymbolsFillsStructsTensorMapsAndClustersWorkAtOtherSizesFromSeveralThreads) {
  copy(installed("share/warpsweep/tests/data/ship"), scratch.path());
  const Result tuned = run(read_file(scratch.path() / "steps.yaml"));
  if (records().front().device.compute_capability < 90) GTEST_SKIP() << "this test needs sm_90 or later";
  ASSERT_EQ(tuned.status, 0) << tuned.out;
  scratch.write("launcher.h", warpsweep({"best", "run", "--format", "launcher"}).out);
  const ProgramResult built =
      run_program({"nvcc", "-x", "cu", scratch.path() / "steps_program.cpp.in", "-o", scratch.path() / "main"});
  ASSERT_TRUE(built.succeeded) << built.err;
  EXPECT_EQ(run_program({scratch.path() / "main"}).out, "right\n");
}

WARPSWEEP_ON_A_GPU(LauncherHeaderOnAGpu);

}  // namespace
}  // namespace warpsweep::test
