// What only the emulator does: counts, findings and explanations.
#include <sstream>

#include "model/text.hpp"
#include "support/findings.hpp"

namespace warpsweep::test {
namespace {

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream stream(line);
  for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
  return cells;
}

class Emulator : public FindingTest {
 protected:
  void expect_finding(const std::string& variant, const std::string& cause) {
    FindingTest::expect_finding("bugs", variant, cause, Status::wrong);
  }
};

TEST_P(Emulator, ItsCountsAreThoseThatAnH100Measured) {
  const std::vector<std::string> rows = lines_of(read_file(installed("share/warpsweep/tests/data/h100_counters.csv")));
  const std::vector<std::string> names = cells_of(rows.front());
  ASSERT_EQ(run("benchmark: counted\nsweep: {row: {from: 0, to: " + std::to_string(rows.size() - 2) + "}}").status, 0);
  const std::vector<Record> all = records();
  size_t compared = 0;
  for (size_t row = 1; row < rows.size(); ++row) {
    const std::vector<std::string> cells = cells_of(rows[row]);
    const Outcome& outcome = all.at(row - 1).outcome;
    EXPECT_EQ(to_text(*outcome.grid) + " " + to_text(*outcome.block), cells[1] + " " + cells[2]) << cells[0];
    for (size_t column = 3; column < names.size(); ++column, ++compared) {
      const double measured = std::stod(cells.at(column));
      const std::optional<double> counted = outcome.metric(names[column].substr(0, names[column].find("_percent")));
      SCOPED_TRACE(cells[0] + " " + names[column]);
      if (!names[column].ends_with("_percent")) {
        EXPECT_EQ(counted, measured);
      } else if (measured == 0) {
        EXPECT_FALSE(counted);
      } else {
        EXPECT_NEAR(100 * counted.value_or(0), measured, 0.005);
      }
    }
  }
  EXPECT_EQ(compared, 408U);
}

TEST_P(Emulator, ActiveLanesShowDivergenceAndPartlyFilledWarps) {
  run("sweep: [{benchmark: memory.access, variant: sequential, n: 4096, block: [32, 8]}, {benchmark: counted, row: "
      "[29, 31]}]");
  const std::vector<Record> all = records();
  EXPECT_EQ(all.at(0).outcome.metric("active_lanes"), 32);
  EXPECT_EQ(all.at(1).outcome.metric("active_lanes"), 8);
  EXPECT_LT(all.at(2).outcome.metric("active_lanes"), all.at(3).outcome.metric("active_lanes"));  // divergent, halving
}

TEST_P(Emulator, ItFindsAccessesOutOfBoundsOrMisaligned) {
  expect_finding("global_overrun", "a read past the end of inout `data`, at index 64");
  expect_finding("host_pointer", "outside every buffer");
  expect_finding("misaligned", "a write of 8 bytes is misaligned");
  expect_finding("shared_overrun", "past the end of a shared array, at byte 256 of 256");
  expect_finding("dynamic_overrun", "past the end of the dynamic shared memory");
}

TEST_P(Emulator, ItFindsRacesInSharedMemory) {
  expect_finding("missing_barrier",
                 "no __syncthreads() stands between a read by thread 32 here and a write by thread 0");
  expect_finding("missing_second_barrier", "a race in shared memory");
  expect_finding("lockstep_sum", "no __syncthreads() or __syncwarp()");
  expect_finding("flag_without_fence", "a race in shared memory");
}

TEST_P(Emulator, ItFindsReadsOfUnwrittenSharedMemory) {
  expect_finding("unwritten", "nothing has written");
  expect_finding("counter_never_zeroed", "nothing has written");
}

TEST_P(Emulator, ItFindsTheHostTouchingDeviceMemory) {
  run("benchmark: faults\nsweep: {variant: [reads_on_host, good]}");
  EXPECT_THAT(statuses(), ElementsAre("reads_on_host wrong", "good ok"));
  EXPECT_THAT(records().at(0).outcome.message,
              AllOf(StartsWith("faults.cu:"), HasSubstr("the host touches input `in`")));
}

TEST_P(Emulator, ExplainShowsAStoredCase) {
  run("benchmark: transpose\nsweep: {variant: [tiled, padded], rows: 64, cols: 64}");
  EXPECT_THAT(warpsweep({"explain", "run"}).out, AllOf(HasSubstr("tiled block"), HasSubstr("padded block")));
  EXPECT_THAT(warpsweep({"explain", "run", to_hex(records().at(0).which.id).substr(0, 8)}).out,
              AllOf(HasSubstr("32-way"), Not(HasSubstr("padded block"))));
  expect_refusal({"explain", "run", "xyz"}, "no case `xyz`");
}

TEST_P(Emulator, ItFindsDivergentBarriers) {
  expect_finding("barrier_in_branches", "a divergent barrier");
  expect_finding("shuffle_mask", "never makes a call of the same kind");
}

TEST_P(Emulator, AThreadMayReturnBeforeABarrier) {
  EXPECT_EQ(run("benchmark: bugs\nsweep: {variant: early_return}").status, 0);
  EXPECT_EQ(records().at(0).outcome.metric("shared_load_requests"), 2);
}

TEST_P(Emulator, ARecordHasCountersAndNeverATime) {
  const Result result = run("benchmark: transpose\nsweep: {variant: tiled, rows: 64, cols: 64}");
  const Record record = records().at(0);
  EXPECT_EQ(record.device.kind, DeviceKind::emulator);
  EXPECT_EQ(record.outcome.metric("bank_conflicts"), 4 * 32 * 31);
  EXPECT_EQ(record.outcome.accesses.size(), 4U);
  for (const char* name : {"time", "bandwidth", "occupancy", "registers"})
    EXPECT_FALSE(record.outcome.metric(name)) << name;
  EXPECT_THAT(record.outcome.samples, IsEmpty());
  EXPECT_THAT(result.out, AllOf(HasSubstr("32-way bank conflict"), Not(HasSubstr("best"))));
}

TEST_P(Emulator, WhatItCannotRunIsSkippedWithTheReason) {
  run("benchmark: transpose\nsweep: [{variant: cublas}, {variant: padded, rows: 40000}, {variant: padded, rows: 8, "
      "cols: 8, grid: "
      "60000x60000}]");
  std::vector<std::string> messages;
  for (const Record& record : records())
    messages.push_back(record.outcome.status == Status::skipped ? record.outcome.message : "");
  EXPECT_THAT(messages, ElementsAre("GPU only", AllOf(HasSubstr("too large to emulate"), HasSubstr("--set")),
                                    HasSubstr("too large to emulate")));
}

TEST_P(Emulator, ALaunchThatWouldPassTheTimeoutIsStoppedEarlyAndToldHowToShrink) {
  run("benchmark: memory.banks\nsweep: {variant: strided, reads: 4096}\nmeasure: {timeout: 18s}");
  // Its verdict needs three launches.
  EXPECT_THAT(records().at(0).outcome.message,
              AllOf(HasSubstr("blocks finished"), HasSubstr("leaves it 6 s"), HasSubstr("shrink it with --set")));
}

TEST_P(Emulator, ItsAxesApplyOnlyToItAndSetWinsOverThem) {
  const std::string file = spec("benchmark: faults\nsweep: {variant: good, n: 111}\nemulator: {n: 222}");
  EXPECT_THAT(warpsweep({"check", file, "--format", "jsonl"}).out, HasSubstr("\"n\":111"));
  EXPECT_THAT(warpsweep({"check", file, "--format", "jsonl", "--device", "emulator"}).out, HasSubstr("\"n\":222"));
  EXPECT_THAT(warpsweep({"check", file, "--format", "jsonl", "--device", "emulator", "--set", "n=333"}).out,
              HasSubstr("\"n\":333"));
  EXPECT_THAT(warpsweep({"check", spec("benchmark: faults\nemulator: {m: 1}")}).err,
              HasSubstr(":2:12: unknown axis `m`"));
}

TEST_P(Emulator, ExplainGivesEachAccessItsLineAndNamesTheWorst) {
  const Result result = warpsweep(
      {"explain", installed("share/warpsweep/experiments/transpose.yaml"), "--set", "variant=read_coalesced"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(lines_of(result.out),
              AllOf(Contains(AllOf(HasSubstr("direct.cuh:"), HasSubstr("global store"), HasSubstr("12.5%"))),
                    Contains(HasSubstr("each warp writes 32 sectors where 4 would do"))));
  EXPECT_FALSE(exists(scratch.path() / "results"));
  EXPECT_EQ(warpsweep({"explain", spec("benchmark: bugs\nsweep: {variant: unwritten}")}).status, 1);
}

TEST_P(Emulator, AutoTakesItWhenThereIsNoGpuExceptInASlurmJob) {
  variables["CUDA_VISIBLE_DEVICES"] = "";
  const std::string file = spec("benchmark: twin_a");
  const Result alone = warpsweep({"run", file, "--out", "run"});
  EXPECT_EQ(alone.status, 0);
  EXPECT_THAT(alone.err, HasSubstr("using the emulator"));
  EXPECT_THAT(warpsweep({"run", "run", "--device", "0"}).err, HasSubstr("planned for the emulator"));
  variables["SLURM_JOB_ID"] = "7";
  EXPECT_EQ(warpsweep({"run", file}).status, 2);
}

TEST_P(Emulator, APluginWithOnlyItsEmulatorBuildIsPlannedAndEmulatedButNotRunOnAGpu) {
  scratch.write("mine/twin.emu.so", read_file(test_plugin("test-plugins/twin_a.emu.so")));
  scratch.write("twin.yaml", "benchmark: twin_a\nplugins: mine/twin.so");
  EXPECT_EQ(warpsweep({"check", "twin.yaml"}).status, 0);
  EXPECT_EQ(warpsweep({"run", "twin.yaml", "--device", "emulator"}).status, 0);
  EXPECT_THAT(warpsweep({"check", "twin.yaml", "--out", "gpu"}).err, HasSubstr("there is no twin.so beside"));
}

WARPSWEEP_ON_THE_EMULATOR(Emulator);

}  // namespace
}  // namespace warpsweep::test
