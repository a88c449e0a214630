// What only a GPU shows: times, occupancy, and the limits of real kernels.
#include "model/text.hpp"
#include "support/program.hpp"
#include "system/host.hpp"
#include "system/program.hpp"

namespace warpsweep::test {
namespace {

using Gpu = DeviceTest;

TEST_P(Gpu, ARecordHasTimesKernelFactsAndTheDevice) {
  ASSERT_EQ(run("benchmark: transpose\nsweep: {variant: padded, rows: 2000, cols: 1000}").status, 0);
  const Record record = records().at(0);
  const Metrics& metrics = record.outcome.metrics;
  EXPECT_LE(metrics.at("time_low"), metrics.at("time"));
  EXPECT_GE(metrics.at("time_high"), metrics.at("time"));
  EXPECT_DOUBLE_EQ(metrics.at("bandwidth"), 2000 * 1000 * 8 / metrics.at("time"));
  EXPECT_DOUBLE_EQ(metrics.at("peak_fraction"), metrics.at("bandwidth") / record.device.peak_bandwidth);
  EXPECT_EQ(metrics.at("shared_bytes"), 32 * 33 * 4);
  EXPECT_GT(metrics.at("registers"), 0);
  EXPECT_GT(metrics.at("occupancy"), 0);
  EXPECT_NEAR(metrics.at("sm_clock") / record.device.peak_sm_clock, 1, 0.7);
  EXPECT_FALSE(metrics.contains("flop_rate"));
  EXPECT_GE(record.outcome.samples.size(), 6U);
  EXPECT_EQ(record.outcome.grid, (Dim3{32, 63, 1}));
  EXPECT_THAT(record.device.uuid, StartsWith("GPU-"));
}

TEST_P(Gpu, WorkOnASideOrTheDefaultStreamIsTimed) {
  run("benchmark: clocked\nsweep: {variant: [side_stream, default_stream], milliseconds: 10}");
  EXPECT_THAT(statuses(), ElementsAre("side_stream ok", "default_stream ok"));
  for (const Record& record : records()) EXPECT_GE(record.outcome.metric("time"), 0.010);
}

TEST_P(Gpu, WorkThatEscapesTheTimerOrNeverStartsFails) {
  run("benchmark: clocked\nsweep: {variant: [own_stream, bad_raw_launch]}");
  EXPECT_THAT(statuses(), ElementsAre("own_stream failed", "bad_raw_launch failed"));
  EXPECT_THAT(records().at(0).outcome.message, HasSubstr("launch.side(i)"));
  EXPECT_THAT(records().at(1).outcome.message, HasSubstr("CUDA error: invalid"));
}

TEST_P(Gpu, EvenBriefWorkThatEscapesTheTimerIsNotOk) {
  run("benchmark: clocked\nsweep: {variant: [own_stream, side_stream], milliseconds: 0}");
  EXPECT_THAT(statuses(), ElementsAre("own_stream wrong", "side_stream ok"));
}

TEST_P(Gpu, AForkThatIsNeverJoinedFailsAtAnyLength) {
  run("benchmark: clocked\nsweep: {variant: [never_joined, own_stream], milliseconds: [0.004, 0.02, 0.1, 0.3, 2]}");
  ASSERT_EQ(records().size(), 10U);
  for (const Record& record : records()) {
    EXPECT_TRUE(is_fault(record.outcome.status)) << full_label(record.which);
    if (record.which.variant != "never_joined") continue;
    EXPECT_THAT(record.outcome.message, HasSubstr("launch.side(i)"));
  }
}

// A tenth of a 10 s kernel's time, and of the default limit.
TEST_P(Gpu, AKernelOfASixthOfTheTimeoutIsTimed) {
  run("benchmark: clocked\nsweep: {variant: side_stream, milliseconds: 1000}\nmeasure: {timeout: 6s}");
  EXPECT_THAT(statuses(), ElementsAre("side_stream ok"));
}

TEST_P(Gpu, SettingsOfTheCacheAndTheStreamsDoNotReachTheNextCase) {
  expect_right("benchmark: habits\nsweep: {variant: [changes_settings, minds_settings]}", {"no persisting L2"});
}

TEST_P(Gpu, ACooperativeGridThatCannotRunAtOnceIsSkipped) {
  EXPECT_EQ(run("benchmark: habits\nsweep: {variant: [cooperative, raw_cooperative], grid: [sms, 33*sms]}").status, 0);
  EXPECT_THAT(statuses(),
              ElementsAre("cooperative ok", "cooperative skipped", "raw_cooperative ok", "raw_cooperative skipped"));
  for (const size_t i : {1U, 3U})
    EXPECT_THAT(records().at(i).outcome.message, ::testing::ContainsRegex("above this kernel's limit of [0-9]+"));
}

TEST_P(Gpu, AnEarlyKernelRunsBesideTheLastUntilItWaits) {
  run("benchmark: habits\nsweep: {variant: early, waits: [true, false]}");
  if (records().at(0).device.compute_capability < 90) GTEST_SKIP() << "this GPU starts no kernel early";
  EXPECT_THAT(statuses(), ElementsAre("early ok", "early wrong"));
}

TEST_P(Gpu, AClusterThatDoesNotFitIsSkipped) {
  run("benchmark: habits\nsweep: {variant: clustered, cluster: [4, 64], grid: [64, 66]}");
  std::vector<std::string> messages;
  for (const Record& record : records()) messages.push_back(record.outcome.message);
  if (records().at(0).device.compute_capability < 90) GTEST_SKIP() << "this GPU has no clusters";
  EXPECT_THAT(messages, ElementsAre("", "the grid 66 is no multiple of the cluster, 4",
                                    StartsWith("a cluster of 64 blocks is above this kernel's limit of"),
                                    HasSubstr("no multiple")));
  EXPECT_THAT(statuses(), ElementsAre("clustered ok", "clustered skipped", "clustered skipped", "clustered skipped"));
}

TEST_P(Gpu, AKernelThatIsWrongOnOneLaunchInFiftyIsWrong) {
  for (const std::string cache : {"cold", "warm"}) {
    remove_all(scratch.path() / "run");
    run("benchmark: carrying\nsweep: [{variant: rarely_wrong, n: [64, 2^24]}, {variant: rarely_wrong, own_check: "
        "true}, "
        "{variant: rarely_wrong, pinned: true}]\nmeasure: {cache: " +
        cache + "}");
    EXPECT_EQ(statuses(), std::vector<std::string>(4, "rarely_wrong wrong")) << cache;
  }
}

TEST_P(Gpu, WhatTheHostWritesToAPinnedOutputIsNotPoisonedAfterwards) {
  run("benchmark: carrying\nsweep: {variant: [honest, finishes_on_host], pinned: true, n: [64, 2^20]}");
  EXPECT_THAT(statuses(), ElementsAre("honest ok", "finishes_on_host ok", "honest ok", "finishes_on_host ok"));
}

TEST_P(Gpu, OneWrongSampleIsEnough) {
  run("benchmark: carrying\nsweep: {variant: wrong_once, n: [64, 2^24]}");
  ASSERT_EQ(records().size(), 2U);
  for (const Record& record : records()) EXPECT_THAT(record.outcome.message, HasSubstr("which was timed"));
}

TEST_P(Gpu, AShortcutThatOnlyItsTimeShowsIsWrong) {
  for (const std::string cache : {"cold", "warm"}) {
    remove_all(scratch.path() / "run");
    run("benchmark: carrying\nsweep: {variant: [honest, checks_what_it_keeps], n: [2^18, 2^22], rounds: "
        "1000}\nmeasure: "
        "{cache: " +
        cache + "}");
    EXPECT_THAT(statuses(),
                ElementsAre("honest ok", "checks_what_it_keeps wrong", "honest ok", "checks_what_it_keeps wrong"));
    EXPECT_THAT(records().back().outcome.message, HasSubstr("skips work that an earlier launch did"));
  }
}

TEST_P(Gpu, AVariantThatWouldBlockBehindTheGateIsTimedWithoutItAndSaysSo) {
  run("sweep: [{benchmark: sort, variant: [odd_even, undeclared_wait]}, {benchmark: clocked, variant: fills_the_queue, "
      "milliseconds: 1}]");
  EXPECT_THAT(statuses(), ElementsAre("odd_even ok", "undeclared_wait ok", "fills_the_queue ok"));
  for (const Record& record : records()) EXPECT_THAT(record.outcome.warnings, Contains(HasSubstr("no gate")));
}

TEST_P(Gpu, ABlockAboveTheKernelsOwnLimitIsSkipped) {
  run("benchmark: faults\nsweep: {variant: small_blocks, block: [256, 128]}");
  EXPECT_THAT(statuses(), ElementsAre("small_blocks skipped", "small_blocks ok"));
  EXPECT_THAT(records().at(0).outcome.message, HasSubstr("this kernel's limit of 128"));
}

TEST_P(Gpu, AProblemLargerThanMemoryIsSkippedAndTheNextRuns) {
  run("benchmark: faults\nsweep: {variant: good, n: [2^40, 100]}");
  EXPECT_THAT(statuses(), ElementsAre("good skipped", "good ok"));
  EXPECT_THAT(records().at(0).outcome.message, HasSubstr("not enough device memory"));
}

TEST_P(Gpu, AWarmRunThatFitsInL2SaysSo) {
  run("benchmark: memory.access\nsweep: {variant: sequential, n: 2^16}\nmeasure: {cache: warm}");
  EXPECT_THAT(records().at(0).outcome.warnings, Contains(HasSubstr("fits in L2")));
}

TEST_P(Gpu, APluginBuiltForAnotherGpuStopsTheRunAndSaysHowToRebuild) {
  scratch.write("other.yaml", "benchmark: other_gpu");
  const Result result =
      warpsweep({"run", "other.yaml", "--out", "run", "--plugins", test_plugin("odd-plugins/other_gpu.so")});
  if (result.status == 0 && records().at(0).device.compute_capability == 75) GTEST_SKIP() << "this is the other GPU";
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, AllOf(HasSubstr("architectures 750"), HasSubstr("-DCMAKE_CUDA_ARCHITECTURES=")));
  EXPECT_THAT(record_lines(), IsEmpty());
}

TEST_P(Gpu, APluginThatRunsFromOlderPtxIsWarnedOf) {
  scratch.write("older.yaml", "benchmark: older_ptx");
  warpsweep({"run", "older.yaml", "--out", "run", "--plugins", test_plugin("odd-plugins/older_ptx.so")});
  if (records().at(0).device.compute_capability == 75) GTEST_SKIP() << "this is the older GPU";
  EXPECT_THAT(records().at(0).outcome.warnings, Contains(HasSubstr("it runs from PTX for sm_75")));
}

TEST_P(Gpu, AllTakesEveryGpuThatThereIs) {
  EXPECT_EQ(warpsweep({"run", spec("benchmark: faults\nsweep: {variant: good, n: [1, 2, 3]}"), "--out", "run",
                       "--device", "all"})
                .status,
            0);
  EXPECT_EQ(record_lines().size(), 3U);
}

TEST_P(Gpu, APluginThatNeedsANewerDriverStopsTheRunWithBothVersions) {
  const Result result = run("benchmark: faults\nsweep: {variant: [good, needs_newer_driver]}");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("it was built for CUDA 1"), HasSubstr("the driver " + records().at(0).device.driver),
                    HasSubstr("-DCMAKE_CUDA_ARCHITECTURES=")));
}

TEST_P(Gpu, TheRecordNamesTheGpuThatCudaVisibleDevicesChose) {
  const std::vector<std::string> uuids =
      lines_of(run_program({"nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"}).out);
  ASSERT_THAT(uuids, Not(IsEmpty()));
  const std::string one_case = "benchmark: twin_a";
  variables["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID";
  variables["CUDA_VISIBLE_DEVICES"] = std::to_string(uuids.size());
  EXPECT_THAT(run(one_case).err, HasSubstr("no GPU can be used"));
  variables["CUDA_VISIBLE_DEVICES"] = std::to_string(uuids.size() - 1);
  run(one_case);
  EXPECT_EQ(records().at(0).device.uuid, uuids.back());
}

TEST_P(Gpu, OneKernelUnderTwoNamesFirstAndLastInASweepGetsOneTime) {
  run("benchmark: faults\nsweep: {variant: [good, covering, slow, half, throws, good_again], n: 2^24}");
  const std::vector<Record> all = records();
  EXPECT_NEAR(all.front().outcome.metrics.at("time") / all.back().outcome.metrics.at("time"), 1, 0.03);
}

TEST_P(Gpu, WorkOnTheHostIsTimedEvenIfItIsNotDeclared) {
  run("benchmark: faults\nsweep: {variant: works_on_host}");
  EXPECT_GE(records().at(0).outcome.metric("time"), 0.004);
  EXPECT_THAT(records().at(0).outcome.warnings, Contains(HasSubstr("no gate")));
}

class Counters : public DeviceTest {
 protected:
  // Empty if this machine refuses them.
  std::vector<Record> counted(const std::string& spec_text) {
    run(spec_text, {"--counters"});
    const std::vector<Record> all = records();
    const auto is_refusal = [](const std::string& warning) { return warning.starts_with("no counters"); };
    return std::ranges::any_of(all.at(0).outcome.warnings, is_refusal) ? std::vector<Record>{} : all;
  }
  void excuse_refusal() {
    const std::string why = join(records().at(0).outcome.warnings, "; ");
    if (!environment("WARPSWEEP_REQUIRE_GPU").empty()) FAIL() << why;
    GTEST_SKIP() << why;
  }
};

TEST_P(Counters, EachAccessPatternHasItsEfficiency) {
  std::vector<std::optional<double>> efficiencies;
  for (const Record& record : counted(
           "benchmark: memory.access\nsweep: {variant: [sequential, permuted, offset, strided], n: 4096, block: 32}"))
    efficiencies.push_back(record.outcome.metric("load_efficiency"));
  if (efficiencies.empty()) return excuse_refusal();
  EXPECT_THAT(efficiencies, ElementsAre(1, 1, 0.8, 0.125));
}

TEST_P(Counters, TheyAgreeWithTheEmulatorOnTheTransposeLadder) {
  const std::vector<Record> hardware = counted(
      "benchmark: transpose\nsweep: {variant: [copy, read_coalesced, write_coalesced, ldg, tiled, padded, swizzled, "
      "tuned], rows: 256, cols: 256}");
  if (hardware.empty()) return excuse_refusal();
  warpsweep({"run", "spec.yaml", "--device", "emulator", "--out", "emulated"});
  const std::vector<Record> emulated = records("emulated");
  ASSERT_EQ(emulated.size(), 8U);
  for (size_t i = 0; i < emulated.size(); ++i) {
    for (const auto& [name, value] : emulated[i].outcome.metrics) {
      if (name == "active_lanes") continue;
      EXPECT_EQ(hardware.at(i).outcome.metric(name), value) << emulated[i].which.variant << " " << name;
    }
  }
}

TEST_P(Counters, WithNoPermissionTheTimeIsKeptAndTheReasonGiven) {
  variables["LD_LIBRARY_PATH"] = test_plugin("forbidding-cupti") + ":" + environment("LD_LIBRARY_PATH");
  EXPECT_THAT(counted("benchmark: faults\nsweep: {variant: good}"), IsEmpty());
  const Outcome outcome = records().at(0).outcome;
  EXPECT_TRUE(outcome.verified && outcome.metric("time") && !outcome.metric("load_sectors"));
  EXPECT_THAT(outcome.warnings,
              Contains(::testing::AnyOf(HasSubstr("this user may not read"), HasSubstr("built without CUPTI"))));
}

WARPSWEEP_ON_A_GPU(Counters);
WARPSWEEP_ON_A_GPU(Gpu);

}  // namespace
}  // namespace warpsweep::test
