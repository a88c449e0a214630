// Machines that the tests do not have, through stand-ins: older drivers, WSL, and a GPU that the build has no code for.
#include <dlfcn.h>

#include "gpu/virtual_memory.hpp"
#include "support/program.hpp"
#include "system/host.hpp"

namespace warpsweep::test {
namespace {

using OldDriver = ProgramTest;

// A new process, which has not loaded the real driver.
TEST_F(OldDriver, GivesEachFunctionThatItHas) {
  ::testing::GTEST_FLAG(death_test_style) = "threadsafe";
  const auto megabytes_in_a_page = [] {
    dlopen(installed("lib/warpsweep/stand-ins/libcuda.so.1").c_str(), RTLD_NOW);
    return static_cast<int>(cuda::page_bytes_of(0) >> 20);
  };
  EXPECT_EXIT((remove_all(scratch.path()), _exit(megabytes_in_a_page())), ::testing::ExitedWithCode(2), "");
}

class OtherMachines : public DeviceTest {
 protected:
  void pretend(const std::string& machine) {
    variables["LD_PRELOAD"] = installed("lib/warpsweep/stand-ins/other_machine.so");
    variables["OTHER_MACHINE"] = machine;
  }
};
WARPSWEEP_ON_A_GPU(OtherMachines);

TEST_P(OtherMachines, Driver535TimesAndAuditsAndSaysWhatItCannotDo) {
  WARPSWEEP_NEED_NVCC();
  pretend("driver-535");
  const std::string saxpy = installed("share/warpsweep/examples/saxpy/saxpy.yaml");
  const Result strict = warpsweep({"run", saxpy, "--set", "n=2^16", "--strict", "--out", "saxpy"});
  EXPECT_EQ(strict.status, 0) << strict.out << strict.err;
  run("benchmark: transpose\nsweep: {variant: padded, rows: 512}\nmeasure: {timer: graph}");
  EXPECT_THAT(statuses(), ElementsAre("padded ok"));
  EXPECT_THAT(records().at(0).outcome.warnings, Contains(HasSubstr("the driver is from before CUDA 12.4")));

  const std::string particles = scratch.path() / "particles";
  ASSERT_TRUE(
      run_program({"nvcc", "-arch=native", installed("share/warpsweep/examples/capture/particles.cu"), "-o", particles})
          .succeeded);
  const Result capture = warpsweep({"capture", "--kernel", "advance", "--out", "advance", "--", particles});
  EXPECT_EQ(capture.status, 1);
  EXPECT_THAT(capture.err, HasSubstr("use driver 550 or later"));
}

TEST_P(OtherMachines, OnWslAProblemThatExceedsTheCardIsSkipped) {
  pretend("wsl");
  run("benchmark: transpose\nsweep: {variant: padded, rows: [512, 20000], cols: rows}\nmeasure: {audit: false}");
  EXPECT_THAT(statuses(), ElementsAre("padded ok", "padded skipped"));
  EXPECT_THAT(records().at(1).outcome.message, HasSubstr("not enough device memory"));
}

TEST_P(OtherMachines, OnWslTheAdviceOnCountersIsForWindows) {
  pretend("wsl");
  variables["LD_LIBRARY_PATH"] =
      installed("lib/warpsweep/forbidding-cupti").string() + ":" + environment("LD_LIBRARY_PATH");
  EXPECT_THAT(run("benchmark: faults\nsweep: {variant: good}", {"--explain"}).err, HasSubstr("in Windows, allow"));
}

// With these variables, the driver may use neither machine code nor PTX.
TEST_P(OtherMachines, ABuildWithNoCodeForTheGpuSaysHowToRebuild) {
  variables["CUDA_FORCE_PTX_JIT"] = variables["CUDA_DISABLE_PTX_JIT"] = "1";
  const Result result = warpsweep({"run", spec("benchmark: faults\nsweep: {variant: good}")});
  EXPECT_THAT(result.err,
              ::testing::ContainsRegex("no code for GPU 0.*-DCMAKE_CUDA_ARCHITECTURES=[0-9]+; using the emulator"));
}

}  // namespace
}  // namespace warpsweep::test
