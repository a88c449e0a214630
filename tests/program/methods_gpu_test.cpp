// Playoffs, live comparisons and the other ways to time, on a GPU.
#include <csignal>

#include "support/program.hpp"

namespace warpsweep::test {
namespace {

using Methods = DeviceTest;
WARPSWEEP_ON_A_GPU(Methods);

const std::string sums = "benchmark: reduction.sum\nsweep: {variant: [tuned, cub], n: 100_003}\n";

TEST_P(Methods, ALaunchsKernelsAreCountedWithThoseOfLibraries) {
  ASSERT_EQ(run(sums).status, 0);
  EXPECT_EQ(records().at(0).outcome.metric(kernel_count_metric), 1);
  EXPECT_EQ(records().at(1).outcome.metric(kernel_count_metric), 2);
}

TEST_P(Methods, EqualLeadersMeetInAPlayoffOnceAndTie) {
  const std::string equals =
      "benchmark: memory.access\nsweep: {variant: grid_stride, n: 2^20, block: 256, grid: [auto, 4096]}\n";
  EXPECT_THAT(run(equals).out, HasSubstr("tied with 1 other, after a playoff of 2"));
  EXPECT_EQ(record_lines().size(), 2U);
  EXPECT_THAT(warpsweep({"run", "run"}).err, Not(HasSubstr("in turns")));
  remove_all(scratch.path() / "run/playoffs");
  EXPECT_THAT(warpsweep({"run", "run"}).out, HasSubstr("after a playoff"));
  remove_all(scratch.path() / "run");
  EXPECT_THAT(run(equals + "measure: {playoff: false}").out, Not(HasSubstr("playoff")));
}

TEST_P(Methods, AShardHoldsOnlyThePlayoffsOfItsOwnProblems) {
  warpsweep({"check",
             spec("benchmark: memory.access\nsweep: {variant: grid_stride, n: [2^18, 2^19, 2^20], block: 256, grid: "
                  "[auto, n / 256]}"),
             "--out", "run", "--device", "0"});
  for (const char* shard : {"0/2", "1/2"})
    EXPECT_THAT(warpsweep({"run", "run", "--shard", shard}).err, HasSubstr("the leaders of 1 problem again"));
  EXPECT_THAT(warpsweep({"run", "run"}).err, HasSubstr("the leaders of 1 problem again"));
  EXPECT_THAT(warpsweep({"run", "run", "--shard", "0/2"}).err, Not(HasSubstr("leaders")));
}

TEST_P(Methods, ALiveComparisonTimesBothRunsOwnPlugins) {
  const std::string waits = spec("benchmark: clocked\nsweep: {variant: side_stream, milliseconds: 1}");
  for (const char* folder : {"old", "new"}) ASSERT_EQ(warpsweep({"run", waits, "--out", folder}).status, 0);
  for (const char* folder : {"old", "new"}) {
    const Result result = warpsweep({"compare", "old", folder, "--live", "--threshold", "50%"});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, HasSubstr("timed again in turns, at a threshold of 50%: 1 unchanged"));
  }
}

TEST_P(Methods, LibrariesSortsAndStatefulKernelsAreVerifiedInGraphs) {
  for (const std::string cache : {"cold", "clean", "warm"}) {
    remove_all(scratch.path() / "run");
    ASSERT_EQ(
        run("sweep: [{benchmark: reduction.sum, variant: [atomic, tuned, cub], n: 100_003},"
            "{benchmark: quicksort.sort, variant: [tuned, cub_radix], n: 100_003},"
            "{benchmark: quicksort.scan, n: 100_003}, {benchmark: transpose, variant: cublas, rows: 300, cols: 500}]\n"
            "measure: {timer: graph, cache: " +
            cache + "}")
            .status,
        0);
    for (const Record& record : records()) {
      EXPECT_TRUE(record.outcome.verified && record.outcome.is_retimed())
          << cache << " " << full_label(record.which) << ::testing::PrintToString(record.outcome.warnings);
    }
  }
}

TEST_P(Methods, WhatCannotBeCapturedKeepsItsOrdinaryTimeAndSaysWhy) {
  run("sweep: [{benchmark: clocked, variant: [default_stream, side_stream], milliseconds: 0.1},"
      "{benchmark: sort, variant: odd_even}]\nmeasure: {timer: graph}");
  ASSERT_THAT(statuses(), ElementsAre("default_stream ok", "side_stream ok", "odd_even ok"));
  EXPECT_THAT(records().at(0).outcome.warnings, Contains(StartsWith("timed between events")));
  EXPECT_TRUE(records().at(1).outcome.metric(unranked_time_metric));
  EXPECT_THAT(records().at(2).outcome.warnings, Contains(HasSubstr("the host has a part in its time")));
}

TEST_P(Methods, KernelsAndLongLoopsAreTimedAndVerified) {
  for (const std::string timer : {"kernels", "sustained"}) {
    remove_all(scratch.path() / "run");
    ASSERT_EQ(run("sweep: [{benchmark: reduction.sum, variant: cub, n: 100_003},"
                  "{benchmark: clocked, variant: [default_stream, side_stream], milliseconds: 0.1}]\n"
                  "measure: {timer: " +
                  timer + "}")
                  .status,
              0);
    for (const Record& record : records()) {
      EXPECT_TRUE(record.outcome.verified && record.outcome.is_retimed())
          << timer << " " << full_label(record.which) << ::testing::PrintToString(record.outcome.warnings);
    }
    EXPECT_GE(records().back().outcome.metric("time"), 0.1e-3) << "the kernel waits so long";
  }
}

TEST_P(Methods, EnergyIsMeasuredOrItsLackExplained) {
  ASSERT_EQ(run("benchmark: memory.access\nsweep: {variant: tuned, n: 2^26}\nmeasure: {energy: true}").status, 0);
  const Outcome outcome = records().at(0).outcome;
  if (!outcome.metric(watts_metric)) GTEST_SKIP() << ::testing::PrintToString(outcome.warnings);
  EXPECT_GT(outcome.metrics.at(watts_metric), 1);
  EXPECT_GT(outcome.metrics.at(joules_metric), 0);
}

TEST_P(Methods, BlockingLaunchesAreNamedAndNotBlamedOnTheVariant) {
  variables["CUDA_LAUNCH_BLOCKING"] = "1";
  ASSERT_EQ(run(sums).status, 0);
  for (const Record& record : records()) {
    EXPECT_THAT(record.outcome.warnings,
                AllOf(Contains(HasSubstr("CUDA_LAUNCH_BLOCKING")), Each(Not(HasSubstr("waits")))));
  }
}

TEST_P(Methods, OtherWorkOnTheGpuIsNamed) {
  scratch.write("busy.yaml", "benchmark: clocked\nsweep: {variant: side_stream, milliseconds: [1, 5000]}");
  const pid_t other =
      start({"run", "busy.yaml", "--out", "busy", "--plugins", installed("lib/warpsweep/test-plugins")});
  ASSERT_TRUE(soon([&] { return exists(scratch.path() / "busy/plan.json") && !record_lines("busy").empty(); }));
  EXPECT_EQ(run(sums).status, 0);
  kill(other, SIGINT);
  finish(other);
  for (const Record& record : records())
    EXPECT_THAT(record.outcome.warnings, ElementsAre(StartsWith("another process is using this GPU")));
}

}  // namespace
}  // namespace warpsweep::test
