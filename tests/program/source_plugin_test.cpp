// Plugins that the runner builds, with macros, a reference variant and a data file.
#include <csignal>

#include "support/program.hpp"
#include "support/sources.hpp"

namespace warpsweep::test {
namespace {

class SourcePlugin : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    scratch.write("multiply.cu", plugin_source);
    scratch.write("times.h", "#define TIMES 1\n#define OFFSET 0\n");
    for (const char* file : {"f32.npy", "f16.npy"})
      std::filesystem::copy(installed("share/warpsweep/tests/data/arrays") / file, scratch.path());
  }

  Words sweeping(const std::string& sweep, const std::string& out = "run") {
    scratch.write("spec.yaml", "benchmark: multiply\nplugins: multiply.cu\nmeasure: {precision: 50%}\nsweep: " + sweep);
    return {"run", "spec.yaml", "--out", out, "--device", GetParam()};
  }
};
WARPSWEEP_ON_EVERY_DEVICE(SourcePlugin);

TEST_P(SourcePlugin, EachConfigurationIsBuiltAndHeldToTheReference) {
  const Result result = warpsweep(sweeping("{define: {TIMES: [2, 100, 3, nothing, 2.0]}}"));
  EXPECT_EQ(result.status, 1) << result.err;
  ASSERT_THAT(statuses(),
              ElementsAre("plain ok", "tuned ok", "tuned skipped", "tuned wrong", "tuned failed", "tuned ok"));
  const std::vector<Record> all = records();
  EXPECT_THAT(all[2].outcome.message, AllOf(StartsWith("multiply.cu"), HasSubstr("too many")));
  EXPECT_THAT(all[3].outcome.message, HasSubstr("output `y` has 15 at index 5, where 10 is expected"));
  EXPECT_THAT(to_text(all[0].which.problem->params), StartsWith("numbers=f32.npy@"));
}

TEST_P(SourcePlugin, ASecondRunCompilesNothingUntilAHeaderIsEdited) {
  EXPECT_THAT(warpsweep(sweeping("{}")).err, HasSubstr("building multiply.cu"));
  const Result again = warpsweep(sweeping("{numbers: f16.npy}", "again"));
  EXPECT_THAT(again.err, Not(HasSubstr("building")));
  EXPECT_THAT(again.out, HasSubstr("holds f16, not f32"));
  scratch.write("times.h", "#define TIMES 1\n#define OFFSET oops\n");
  expect_refusal(sweeping("{}", "edited"), "oops");
}

TEST_P(SourcePlugin, AKilledRunResumesAfterItIsMovedAndItsOriginalsAreGone) {
  const pid_t process = start(sweeping("{define: {TIMES: [2, 2.0f]}}", "first"));
  ASSERT_TRUE(soon([&] { return !record_lines("first").empty(); }));
  kill(process, SIGKILL);
  finish(process);
  ASSERT_LT(record_lines("first").size(), 3);

  std::filesystem::rename(scratch.path() / "first", scratch.path() / "run");
  for (const char* original : {"multiply.cu", "times.h", "spec.yaml", "f32.npy"})
    std::filesystem::remove(scratch.path() / original);
  const Result result = warpsweep({"run", "run"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(statuses(), ElementsAre("plain ok", "tuned ok", "tuned ok"));
  EXPECT_EQ(record_lines().size(), 3);
}

using StalePlugin = ProgramTest;

TEST_F(StalePlugin, OneThatIsOlderThanItsSourceGetsANotice) {
  const std::filesystem::path built = scratch.path() / "twin_a.emu.so";
  std::filesystem::copy(test_plugin("test-plugins/twin_a.emu.so"), built);
  const std::filesystem::path source = scratch.write("twin.cu", "");
  scratch.write("twin_a.sources", source.string() + "\n");
  scratch.write("spec.yaml", "benchmark: twin_a\nplugins: twin_a.emu.so");
  last_write_time(source, last_write_time(built) - std::chrono::seconds(1));
  EXPECT_EQ(warpsweep({"check", "spec.yaml"}).err, "");
  last_write_time(source, last_write_time(built) + std::chrono::seconds(1));
  EXPECT_THAT(warpsweep({"check", "spec.yaml"}).err, HasSubstr("twin_a.emu.so is older than twin.cu"));
}

}  // namespace
}  // namespace warpsweep::test
