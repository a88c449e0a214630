// Drives the real program, in a folder of the test's own.
#pragma once

#include <sys/types.h>

#include <map>

#include "support/fixtures.hpp"
#include "system/program.hpp"

namespace warpsweep::test {

struct Result {
  int status = -1;  // As a shell reports it.
  std::string out, err;
};

using Words = std::vector<std::string>;

class ProgramTest : public ::testing::Test {
 protected:
  // The tests run from the build folder or from an installed one, which are laid out alike.
  static std::filesystem::path installed(const std::string& path);
  static std::filesystem::path frozen(const std::string& path) {
    return installed("share/warpsweep/tests/frozen") / path;
  }
  static std::string test_plugin(const std::string& name);

  pid_t start(const Words& arguments);
  Result finish(pid_t process);
  // What a process that has been started has written to stderr.
  std::string printed_so_far(pid_t process);
  Result warpsweep(const Words& arguments) { return finish(start(arguments)); }

  // Status 2, with this message and no result.
  void expect_refusal(const Words& arguments, const std::string& message);

  // Writes spec.yaml, which finds the test plugins, and returns its name.
  std::string spec(const std::string& text);
  // Throws if the run cannot be read or has no record, so that a loop over its records cannot pass for lack of them.
  std::vector<Record> records(const std::string& run = "run");
  // Every line of the run's record files.
  std::vector<std::string> record_lines(const std::string& run = "run");

  Scratch scratch;
  std::map<std::string, std::string> variables;  // For the program's environment.
  uint64_t largest_file = 0;                     // In bytes, that it may write. 0 is no limit.
  uint64_t most_memory = 0;
  bool obeys_permissions = false;  // Even as root.
};

// Its parameter is the value of --device. A test of a GPU is skipped where there is none.
class DeviceTest : public ProgramTest, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override;
  // Runs a spec into the folder `run`.
  Result run(const std::string& spec_text, const Words& more = {});
  // Runs it with few samples. Every case must be verified, or skipped as GPU only or for one of these reasons.
  void expect_right(const std::string& spec_text, const Words& reasons = {});
  // "good ok", for each record.
  std::vector<std::string> statuses();
};

// Skips the test where there is no nvcc.
#define WARPSWEEP_NEED_NVCC() \
  if (::warpsweep::find_program("nvcc").empty()) GTEST_SKIP() << "this test needs nvcc"

std::string device_name(const ::testing::TestParamInfo<std::string>& info);

}  // namespace warpsweep::test

#define WARPSWEEP_ON_EVERY_DEVICE(suite) \
  INSTANTIATE_TEST_SUITE_P(On, suite, ::testing::Values("0", "emulator"), device_name)
#define WARPSWEEP_ON_THE_EMULATOR(suite) INSTANTIATE_TEST_SUITE_P(On, suite, ::testing::Values("emulator"), device_name)
#define WARPSWEEP_ON_A_GPU(suite) INSTANTIATE_TEST_SUITE_P(On, suite, ::testing::Values("0"), device_name)
