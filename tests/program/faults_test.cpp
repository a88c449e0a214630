// A wrong, crashed or hung case is one record, and nothing finished is lost or measured twice.
#include <chrono>
#include <csignal>
#include <thread>

#include "support/program.hpp"
#include "system/files.hpp"

namespace warpsweep::test {
namespace {

class Faults : public DeviceTest {
 protected:
  // Runs the variant between two good ones, which must both be `ok`.
  Outcome outcome_of(const std::string& variant, const std::string& more = "") {
    const Result result = run("benchmark: faults\nsweep: {variant: [good, " + variant + ", good_again]}\n" + more);
    const std::vector<Record> all = records();
    EXPECT_EQ(result.status, 1) << result.err;
    EXPECT_THAT(statuses(), ElementsAre("good ok", StartsWith(variant), "good_again ok"));
    EXPECT_FALSE(all.at(1).outcome.metric("time"));
    EXPECT_FALSE(all.at(1).outcome.verified);
    EXPECT_THAT(result.out, HasSubstr(variant));
    return all.at(1).outcome;
  }
  void expect_fault(const std::string& variant, Status status, const std::string& message,
                    const std::string& more = "") {
    const Outcome outcome = outcome_of(variant, more);
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.message, HasSubstr(message));
  }

  pid_t start_slow_sweep() {
    const pid_t process =
        start({"run", spec("benchmark: faults\nsweep: {variant: slow, pause_ms: {from: 101, to: 112}}"), "--out", "run",
               "--device", GetParam()});
    EXPECT_TRUE(soon([&] { return record_lines().size() >= 3; }));
    return process;
  }
  void expect_resume_to_complete() {
    const size_t before = record_lines().size();
    EXPECT_LT(before, 12U);
    const Result status = warpsweep({"status", "run"});
    EXPECT_EQ(status.status, 1);
    EXPECT_THAT(status.out, HasSubstr(std::to_string(12 - before) + " missing"));
    EXPECT_EQ(warpsweep({"run", "run"}).status, 0);
    EXPECT_EQ(record_lines().size(), 12U);
    EXPECT_EQ(statuses(), std::vector<std::string>(12, "slow ok"));
    EXPECT_EQ(warpsweep({"status", "run"}).status, 0);
  }

  // Those that still run, in the process group that `leader` began.
  static size_t processes_of(pid_t leader) {
    size_t count = 0;
    for (const auto& process : std::filesystem::directory_iterator("/proc")) {
      std::string number, name, state;
      pid_t parent = 0;
      pid_t group = 0;
      std::ifstream(process.path() / "stat") >> number >> name >> state >> parent >> group;
      if (group == leader && state != "Z") ++count;
    }
    return count;
  }
};

TEST_P(Faults, AKernelThatDoesNothingIsWrong) {
  expect_fault("nothing", Status::wrong, "output `out` was not written at index 0");
}
TEST_P(Faults, HalfAnOutputIsWrongAfterAWholeOne) {
  expect_fault("half", Status::wrong, "was not written at index 500");
}
TEST_P(Faults, AKernelThatAddsToAnOutputThatItNeverClearsIsToldSo) {
  expect_fault("never_clears", Status::wrong, "clear them with launch.zero");
}
TEST_P(Faults, ASmallErrorIsWrong) { expect_fault("off_by_a_little", Status::wrong, "at index 7"); }
TEST_P(Faults, OneNanInTheLastElementIsWrong) { expect_fault("nan", Status::wrong, "has nan at index 999"); }
TEST_P(Faults, AWritePastTheEndIsWrong) { expect_fault("overrun", Status::wrong, "at index 1000"); }
TEST_P(Faults, AWriteBeforeTheStartIsWrong) { expect_fault("underrun", Status::wrong, "output `out`, at index -1"); }
TEST_P(Faults, AChangedInputIsWrong) {
  expect_fault("changes_input", Status::wrong, "input `in` was changed at index 3");
}
TEST_P(Faults, RightOnTheFirstCallOnlyIsWrong) { expect_fault("first_call_only", Status::wrong, "on a later launch"); }
TEST_P(Faults, AnIllegalAddressFailsOnAGpuAndIsAFindingOnTheEmulator) {
  if (GetParam() == "emulator") return expect_fault("illegal_address", Status::wrong, "through a null pointer");
  expect_fault("illegal_address", Status::failed, "illegal memory access");
}
TEST_P(Faults, AHungKernelTimesOut) { expect_fault("hangs", Status::timeout, "after 2 s", "measure: {timeout: 2s}"); }
TEST_P(Faults, ASegfaultFails) { expect_fault("segfault", Status::failed, "Segmentation fault"); }
TEST_P(Faults, AnExitFailsEvenWithStatusZero) { expect_fault("exits", Status::failed, "exited with status 0"); }
TEST_P(Faults, AnExceptionFailsWithItsText) { expect_fault("throws", Status::failed, "\"said\" the\nplugin"); }

TEST_P(Faults, AMinimumOrMaximumThatIsNeverResetIsWrong) {
  for (const std::string n : {"1", "300"}) {
    remove_all(scratch.path() / "run");
    run("benchmark: extremes\nsweep: {n: " + n + "}");
    EXPECT_THAT(statuses(), ElementsAre("stale_maximum wrong", "stale_minimum wrong", "stale_real wrong", "reset ok"));
  }
}

TEST_P(Faults, RunningOutOfMemoryAfterAGoodLaunchFails) {
  expect_fault("runs_out_later", Status::failed, "on a later launch");
}
TEST_P(Faults, HarmDoneBeforeASkipIsChargedToItsOwnCase) {
  expect_fault("harms_then_skips", Status::wrong, "was changed at index 3");
}

TEST_P(Faults, FourFaultsInARowLeaveSixRecordsAndTheLastIsOk) {
  run("benchmark: faults\nsweep: {variant: [good, illegal_address, hangs, segfault, exits, good_again]}\nmeasure: "
      "{timeout: 2s}");
  EXPECT_THAT(statuses(),
              ElementsAre("good ok", GetParam() == "emulator" ? "illegal_address wrong" : "illegal_address failed",
                          "hangs timeout", "segfault failed", "exits failed", "good_again ok"));
}

TEST_P(Faults, AVariantThatMistakesItsLaunchKindIsToldSo) {
  run("benchmark: faults\nsweep: {variant: [ignores_shape, lacks_shape]}");
  const std::vector<Record> all = records();
  EXPECT_EQ(all.at(0).outcome.block, Dim3{64});
  EXPECT_THAT(all.at(0).outcome.warnings, Contains(HasSubstr("own_shape()")));
  EXPECT_THAT(all.at(1).outcome.message, HasSubstr("launch.with(grid, block)"));
}

TEST_P(Faults, APrepareThatSkipsGetsNoRelease) {
  run("benchmark: faults\nsweep: {variant: never_prepared}");
  EXPECT_THAT(statuses(), ElementsAre("never_prepared skipped"));
}

TEST_P(Faults, AShapeBeyondALimitIsSkippedAndNamesIt) {
  const Result result = run(R"(benchmark: faults
sweep:
  - {variant: good, block: [2048, 4294967297, 1x1x128]}
  - {variant: good, grid: 1x65536}
  - {variant: covering, grid: 3}
  - {variant: good, n: 2^62}
  - {variant: good_again})");
  EXPECT_EQ(result.status, 0) << result.err;
  std::vector<std::string> ends;
  for (const Record& record : records())
    ends.push_back(std::string(to_text(record.outcome.status)) + ": " + record.outcome.message);
  EXPECT_THAT(ends, ElementsAre("skipped: a block of 2048 threads is above the device's limit of 1024",
                                "skipped: a block of 4294967297 threads is above the device's limit of 1024",
                                "skipped: the block 1x1x128 is above the limit of 64 in z",
                                "skipped: the grid 1x65536 is above the limit of 65535 in y",
                                "skipped: the grid 3 is too small: this variant needs 4 to cover the problem",
                                "ok: ", StartsWith("skipped: in setup: not enough memory")));
}

TEST_P(Faults, ARunWithNoOkCaseHasNoWinnerAndExitsWithOne) {
  const Result result = run("benchmark: faults\nsweep: {variant: good, block: 2048}");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, AllOf(HasSubstr("1 skipped"), Not(HasSubstr("best"))));
}

TEST_P(Faults, AFaultInSetupEndsThatProblemsCasesAndNoOthers) {
  run("benchmark: faults\nsweep: {variant: [good, good_again], setup_fault: [throws, crashes, forgets_to_check, "
      "none]}");
  std::vector<std::string> messages;
  for (const Record& record : records()) messages.push_back(record.outcome.message);
  const auto crashed = StartsWith("in setup: the process crashed");
  const auto unchecked = StartsWith("nothing checks output `out`");
  EXPECT_THAT(messages,
              ElementsAre("in setup: no luck", "in setup: no luck", crashed, crashed, unchecked, unchecked, "", ""));
}

TEST_P(Faults, ABenchmarkThatOptsOutOfCheckingIsMarked) {
  const Result result = run("benchmark: faults\nsweep: {variant: half, setup_fault: opts_out}");
  EXPECT_THAT(statuses(), ElementsAre("half ok"));
  EXPECT_FALSE(records().at(0).outcome.verified);
  EXPECT_THAT(result.out, HasSubstr("not verified: there is no reference"));
}

TEST_P(Faults, WhatAPluginPrintsGoesToStderr) {
  const Result result = run("benchmark: faults\nsweep: {variant: prints}");
  EXPECT_THAT(result.err, HasSubstr("the plugin speaks"));
  EXPECT_THAT(result.out, Not(HasSubstr("the plugin speaks")));
  EXPECT_THAT(statuses(), ElementsAre("prints ok"));
}

TEST_P(Faults, AKilledSweepLeavesNoWorkerAndResumesWithOneLineACase) {
  const pid_t supervisor = start_slow_sweep();
  EXPECT_EQ(processes_of(supervisor), 2U);
  kill(supervisor, SIGKILL);
  EXPECT_EQ(finish(supervisor).status, 128 + SIGKILL);
  EXPECT_TRUE(soon([&] { return processes_of(supervisor) == 0; }));
  expect_resume_to_complete();
}

TEST_P(Faults, AKilledSupervisorTakesAHungWorkerWithIt) {
  const pid_t supervisor = start(
      {"run", spec("benchmark: faults\nsweep: {variant: [good, hangs]}"), "--out", "run", "--device", GetParam()});
  ASSERT_TRUE(soon([&] { return record_lines().size() == 1; }));
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  kill(supervisor, SIGKILL);
  finish(supervisor);
  EXPECT_TRUE(soon([&] { return processes_of(supervisor) == 0; }));
}

TEST_P(Faults, ASignalToTheWholeGroupLeavesTheCaseInFlightWithNoRecord) {
  for (const int signal : {SIGINT, SIGTERM}) {
    remove_all(scratch.path() / "run");
    const pid_t supervisor = start_slow_sweep();
    kill(-supervisor, signal);
    const Result result = finish(supervisor);
    EXPECT_EQ(result.status, 128 + signal);
    EXPECT_THAT(result.err, HasSubstr("go on with `warpsweep run run --device " + GetParam() + "`"));
    EXPECT_EQ(processes_of(supervisor), 0U);
    expect_resume_to_complete();
  }
}

TEST_P(Faults, RetryRedoesOnlyTheStatusesThatItNames) {
  run("benchmark: faults\nsweep: {variant: [good, half, throws, hangs]}\nmeasure: {timeout: 1s}");
  EXPECT_EQ(warpsweep({"run", "run"}).status, 1);
  EXPECT_EQ(record_lines().size(), 4U);
  warpsweep({"run", "run", "--retry", "timeout,failed"});
  EXPECT_EQ(record_lines().size(), 6U);
  std::vector<int64_t> attempts;
  for (const Record& record : records()) attempts.push_back(record.attempt);
  EXPECT_THAT(attempts, ElementsAre(1, 1, 2, 2));
}

TEST_P(Faults, ShardsTogetherRunEachCaseOnce) {
  warpsweep({"check", spec("benchmark: faults\nsweep: {variant: good, n: {from: 1, to: 7}}"), "--out", "run",
             "--device", GetParam()});
  std::vector<pid_t> shards;
  for (const char* shard : {"0/3", "1/3", "2/3"}) shards.push_back(start({"run", "run", "--shard", shard}));
  for (const pid_t shard : shards) EXPECT_EQ(finish(shard).status, 0);
  EXPECT_EQ(record_lines().size(), 7U);
  EXPECT_EQ(statuses(), std::vector<std::string>(7, "good ok"));
}

TEST_P(Faults, SeveralWorkersShareTheCasesAndAFaultOfOneCostsOnlyItsCase) {
  const pid_t supervisor = start({"run", spec(R"(benchmark: faults
sweep:
  - {variant: slow, pause_ms: {from: 101, to: 112}}
  - {variant: [segfault, hangs, good], n: [5, 6]}
measure: {timeout: 3s})"),
                                  "--out", "run", "--device", GetParam() + "," + GetParam()});
  EXPECT_TRUE(soon([&] { return processes_of(supervisor) == 3; }));
  const Result result = finish(supervisor);
  EXPECT_THAT(result.err, HasSubstr("on 2 x "));
  EXPECT_THAT(result.out, HasSubstr("18 cases: 14 ok, 2 timeout, 2 failed"));
  EXPECT_EQ(record_lines().size(), 18U);
  // One worker alone would have finished the first problem before starting the second.
  EXPECT_THAT(record_lines().at(11), Not(HasSubstr("\"pause_ms\":112")));
}

WARPSWEEP_ON_EVERY_DEVICE(Faults);

}  // namespace
}  // namespace warpsweep::test
