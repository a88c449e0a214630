// What `explain` makes of a profile, and which cases it takes. None of it needs a GPU.
#include "explain/bound.hpp"
#include "explain/gap.hpp"
#include "model/text.hpp"
#include "store/records.hpp"
#include "support/profiles.hpp"
#include "support/program.hpp"

namespace warpsweep::test {
namespace {

TEST(Bounds, TheBusiestUnitBoundsAKernel) {
  EXPECT_THAT(bound_text(profiled_record("add", "device_memory", 0.91).outcome),
              StartsWith("Bound by memory: the use of device memory is at 91% of its peak."));
  EXPECT_EQ(bound_of(profiled_record("product", "tensor", 0.7).outcome), Bound::arithmetic);
}

TEST(Bounds, L2IsNotBlamedForPassingOnDeviceMemorysTraffic) {
  Outcome outcome = profiled_record("add", "l2", 0.91).outcome;
  auto& seconds = outcome.profile->unit_seconds;
  seconds["device_memory"] = seconds.at("l2") * 90 / 91;
  EXPECT_THAT(bound_text(outcome), StartsWith("Bound by memory: the use of device memory is at 90%"));
  seconds["device_memory"] = seconds.at("l2") / 2;
  EXPECT_THAT(bound_text(outcome), StartsWith("Bound by memory: the use of L2 is at 91%"));
}

TEST(Bounds, WithNoBusyUnitItIsTheLaunchTooFewBlocksOrLatency) {
  Outcome outcome = profiled_record("idle", "issue", 0.2).outcome;
  outcome.metrics["occupancy"] = 0.25;
  outcome.occupancy_limit = "registers";
  EXPECT_THAT(bound_text(outcome), AllOf(StartsWith("Bound by latency"), HasSubstr("the limit is registers")));
  outcome.metrics["waves"] = 0.125;
  EXPECT_EQ(bound_of(outcome), Bound::latency) << "a small main kernel, beside others that fill the GPU";
  outcome.profile->occupancy = 0.125;
  EXPECT_EQ(bound_of(outcome), Bound::too_few_blocks);
  outcome.metrics.erase("waves");
  outcome.profile->mean_sm_seconds = 9.7e-6;
  EXPECT_THAT(bound_text(outcome), HasSubstr("too few blocks: on average 10% of the multiprocessors"));
  outcome.profile->busiest_sm_seconds = 30e-6;
  EXPECT_THAT(bound_text(outcome), HasSubstr("the launch: kernels run for 30.00 µs"));
}

std::string causes_of(const LineProfile& line, const std::vector<Access>& accesses = {}) {
  Outcome outcome = profiled_record("any", "issue", 0.2).outcome;
  outcome.profile->lines = {line};
  outcome.accesses = accesses;
  const std::vector<LineCost> lines = costly_lines(outcome);
  std::string text;
  for (const Cause& cause : lines.at(0).causes) text += cause.text + " " + cause.advice + " ";
  return text;
}

TEST(Causes, FewerInstructionsAreAdvisedOnlyWhereTheyCanBeSparedAndWouldHelp) {
  const auto advice = [](const std::string& unit, double share) {
    Outcome outcome = profiled_record("any", "issue", 0.7).outcome;
    outcome.profile->unit_seconds[unit] = share * 100e-6;
    outcome.profile->lines = {{"k.cu", 1, 10, 320, 0, {{"selected", 4}}}};
    return bound_text(outcome) + costly_lines(outcome).at(0).causes.at(0).advice;
  };
  EXPECT_THAT(advice("fma", 0.3), AllOf(HasSubstr("Run fewer instructions"), HasSubstr("Work out once")));
  EXPECT_THAT(advice("fma", 0.63), ::testing::EndsWith("that it stands idle."));
  EXPECT_THAT(advice("fma", 0.9), ::testing::EndsWith("or use the tensor cores."));
  EXPECT_THAT(advice("device_memory", 0.9), Not(HasSubstr("Work out once")));
}

TEST(Causes, AReadAndAWriteOnOneLineShareTheirAdvice) {
  const Access read{.file = "k.cu",
                    .line = 1,
                    .space = MemorySpace::shared,
                    .counts = {.requests = 10, .lanes = 320, .wavefronts = 320, .least_wavefronts = 10}};
  Access write = read;
  write.kind = AccessKind::store;
  EXPECT_THAT(causes_of({"k.cu", 1, 10, 320, 0, {}}, {read, write}),
              StartsWith("Each warp reads shared memory with a 32-way bank conflict.  "
                         "Each warp writes shared memory with a 32-way bank conflict. Pad the array's rows"));
}

TEST(Causes, EachKindOfWaitingAndWasteHasItsSentence) {
  const Metrics running{{"selected", 4}, {"a_later_gpus_reason", 3}, {"barrier", 5}};
  EXPECT_THAT(causes_of({"k.cu", 1, 10, 320, 0, running}), StartsWith("It runs 100% of the instructions."));
  EXPECT_THAT(causes_of({"k.cu", 1, 10, 320, 0, {{"barrier", 5}}}), HasSubstr("for the rest of their block"));
  EXPECT_THAT(causes_of({"k.cu", 1, 10, 40, 0, running}), StartsWith("The warps diverge: on average 4 of their 32"));
  EXPECT_THAT(causes_of({"k.cu", 1, 10, 320, 40, running}), StartsWith("It uses local memory"));
  Access access{.file = "k.cu", .line = 1, .counts = {.requests = 10, .lanes = 50, .sectors = 10, .bytes = 320}};
  EXPECT_THAT(causes_of({"k.cu", 1, 10, 320, 0, running}, {access}), Not(HasSubstr("diverge")));
  const Access shared{.file = "k.cu",
                      .line = 1,
                      .space = MemorySpace::shared,
                      .counts = {.requests = 10, .lanes = 50, .wavefronts = 10, .least_wavefronts = 10}};
  EXPECT_THAT(causes_of({"k.cu", 1, 10, 320, 0, running}, {shared}), HasSubstr("on average 5 of their 32"));
  EXPECT_THAT(causes_of({"k.cu", 1, 10, 320, 0, {{"atomic", 5}}}), HasSubstr("for atomics"));
}

TEST(Causes, AdviceNeedsTheInstructionsThatItSpeaksOf) {
  const auto causes = [](const std::string& stall, const Metrics& work, uint64_t narrow_accesses = 0) {
    return causes_of({"k.cu", 1, 100, 3200, 0, {{stall, 5}}, {}, work, narrow_accesses});
  };
  EXPECT_THAT(causes("selected", {{"other", 95}, {"reciprocal", 5}}), HasSubstr("Divide only"));
  EXPECT_THAT(causes("selected", {{"other", 100}}), Not(HasSubstr("ivid")));
  EXPECT_THAT(causes("shared", {{"shared", 100}}, 100), HasSubstr("in vectors"));
  EXPECT_THAT(causes("shared", {{"shared", 100}}), Not(HasSubstr("in vectors")));
  EXPECT_THAT(causes("special", {{"special", 100}}), Not(HasSubstr("shared")));
  EXPECT_THAT(causes("mbarrier", {{"tensor_copy", 10}}), AllOf(HasSubstr("more stages"), Not(HasSubstr("wider"))));
  EXPECT_THAT(causes("mbarrier", {{"mbarrier", 10}}), Not(HasSubstr("stages")));
}

// A case of `time` whose schedulers issue for 40 µs, and otherwise wait as `idle` says at each of four lines.
Outcome waiting_case(double time, const Metrics& idle, uint64_t ways) {
  Outcome outcome = profiled_record("any", "issue", 0.4).outcome;
  outcome.metrics["time"] = time;
  outcome.profile->busiest_sm_seconds = outcome.profile->mean_sm_seconds = time - 3e-6;
  outcome.accesses = {{.file = "k.cu", .line = 1, .counts = {.requests = 5000, .sectors = 20000, .bytes = 640000}}};
  for (int line = 5; line < 9; ++line) {
    outcome.profile->lines.push_back({"k.cu", line, 100, 3200, 0, idle, idle, {{"shared", 100}}});
    outcome.accesses.push_back(
        {.file = "k.cu",
         .line = line,
         .space = MemorySpace::shared,
         .counts = {.requests = 100, .lanes = 3200, .wavefronts = 100 * ways, .least_wavefronts = 100}});
  }
  return outcome;
}

TEST(Gaps, AConflictThatIsSpreadOverLinesIsAddedUpAndThePartsMakeTheGap) {
  const Gap gap = account_of_gap(waiting_case(133e-6, {{"shared", 60}, {"load", 30}}, 4),
                                 waiting_case(73e-6, {{"shared", 10}, {"load", 20}}, 1));
  EXPECT_NEAR(gap.idle, 60e-6, 1e-12);
  EXPECT_NEAR(gap.issuing + gap.uneven + gap.outside, 0, 1e-12);
  ASSERT_EQ(gap.causes.size(), 2U);
  EXPECT_NEAR(gap.causes[0].seconds, 50e-6, 1e-12);
  EXPECT_THAT(gap.causes[0].cause.text, HasSubstr("4-way bank conflict"));
  EXPECT_EQ(gap.causes[0].lines.size(), 4U);
  EXPECT_EQ(gap.causes[1].cause.text, "Warps wait for data from global memory.");
}

TEST(Gaps, NoCauseIsLargerThanTheGap) {
  const Gap gap = account_of_gap(waiting_case(83e-6, {{"mbarrier", 1}}, 1), waiting_case(73e-6, {{"tensor", 1}}, 1));
  ASSERT_EQ(gap.causes.size(), 1U);
  EXPECT_NEAR(gap.causes[0].seconds, 10e-6, 1e-12);
}

TEST(Gaps, EmptyMultiprocessorsAreALastPartialWave) {
  Outcome slower = waiting_case(133e-6, {{"load", 1}}, 1);
  slower.profile->mean_sm_seconds = 70e-6;
  slower.metrics["waves"] = 1.06;
  const Gap gap = account_of_gap(slower, waiting_case(73e-6, {{"load", 1}}, 1));
  ASSERT_EQ(gap.causes.size(), 1U);
  EXPECT_THAT(gap.causes[0].cause.text, HasSubstr("1.06 waves"));
}

// A GPU's run of three cases. The winner, `padded`, and the baseline, `tiled`, have been profiled.
class Explaining : public ProgramTest {
 protected:
  void SetUp() override {
    variables["CUDA_VISIBLE_DEVICES"] = "";
    const std::string file = scratch.write("tile.cu", tile_source);
    std::vector<Record> profiled{profiled_tile_record("tiled", file, 32), profiled_tile_record("padded", file, 1)};
    store_run(scratch.path() / "run",
              {timed_record("tiled", 100e-6), timed_record("padded", 25e-6), timed_record("naive", 900e-6)},
              {.spec_file = "my spec.yaml", .baselines = {"tiled"}});
    const warpsweep::Run run = Run::open(scratch.path() / "run");
    RecordWriter writer(run.profiles_folder());
    for (const Record& record : profiled) writer.append(record);
  }
};

TEST_F(Explaining, AKeptProfileLeadsWithTheBoundAndThenGivesTheCostliestLines) {
  const Result result = warpsweep({"explain", "run", "Baseline"});
  EXPECT_EQ(result.status, 0) << result.err;
  const Words lines = lines_of(result.out);
  EXPECT_THAT(lines.at(1), HasSubstr("Bound by memory: the use of L1 and shared memory is at 90%"));
  EXPECT_THAT(result.out, ::testing::ContainsRegex("tile.cu:5 +75% +100 +3200 +100 +out.i. = tile.32 . i.;\n"
                                                   " +tile.cu:3 +25% +100 +400 +400 +tile.i. = in.i.;\n\n"));
  EXPECT_THAT(lines, Contains(AllOf(HasSubstr("tile.cu:5"), HasSubstr("32-way bank conflict"))));
  EXPECT_THAT(result.out, AllOf(HasSubstr("Pad the array"), Not(HasSubstr("tile.cu:2"))));
}

TEST_F(Explaining, WithNoCaseItTakesTheWinnerAndTheBaseline) {
  EXPECT_THAT(
      warpsweep({"explain", "run"}).out,
      AllOf(StartsWith("transpose rows=64 padded"), HasSubstr("\ntranspose rows=64 tiled"), Not(HasSubstr("naive"))));
}

TEST_F(Explaining, TwoCasesStandSideBySideHoweverTheyAreNamed) {
  const std::string text = warpsweep({"explain", "run", "baseline", "best"}).out;
  EXPECT_THAT(text, AllOf(::testing::ContainsRegex("time +100.0 µs +25.00 µs"),
                          ::testing::ContainsRegex("wavefronts +3200 +100\n"), HasSubstr("A takes 75.00 µs longer"),
                          ::testing::ContainsRegex("tile.cu:5 +Warps wait.*32-way bank conflict")));
  const std::string tiled = to_hex(records().at(0).which.id).substr(0, 8);
  EXPECT_EQ(warpsweep({"explain", "run", tiled, "padded"}).out, text);
  EXPECT_EQ(warpsweep({"explain", "run", tiled, to_hex(records().at(1).which.id)}).out, text);
  expect_refusal({"explain", "run", "best", "tild"}, "no case `tild`; give `best`");
}

TEST_F(Explaining, BesideTheVariantThatWonBestIsTheBestOfTheOthers) {
  EXPECT_EQ(warpsweep({"explain", "run", "best", "padded"}).out, warpsweep({"explain", "run", "tiled", "padded"}).out);
}

TEST_F(Explaining, AVariantsNameComesBeforeTheStartOfAnId) {
  WARPSWEEP_NEED_NVCC();
  scratch.write("k.cu", "__global__ void k(int* x) { *x = 1; }");
  std::string variants;
  for (const char* name : {"a", "b", "c", "d", "e", "f", "best"})
    variants += std::string(name) + ": {call: k(x), grid: 1, block: 1}, ";
  scratch.write("k.yaml",
                "benchmark: {source: k.cu, params: {n: 1}, buffers: {x: {output: i32, size: n / n, expect: "
                "'1'}}, variants: {" +
                    variants + "}}\nsweep: {n: [1, 2, 3, 4]}");
  ASSERT_EQ(warpsweep({"run", "k.yaml", "--device", "emulator", "--out", "named"}).status, 0);
  for (const std::string name : {"a", "b", "c", "d", "e", "f", "best"})
    EXPECT_THAT(warpsweep({"explain", "named", name}).out, StartsWith("k n=1 " + name + " block=1\n"));
}

TEST_F(Explaining, WhereNothingCanBeProfiledItGivesTheEmulatorsCommand) {
  expect_refusal({"explain", "run", "naive"}, "warpsweep explain 'my spec.yaml' --set variant=naive");
}

TEST_F(Explaining, AShardAndASpecCannotBeProfiled) {
  expect_refusal({"run", "run", "--explain", "--shard", "0/2"}, "a shard does not know the winners");
  expect_refusal({"explain", spec("benchmark: faults"), "--device", "0"}, "`run` it and then explain the run's folder");
}

TEST_F(Explaining, TheEmulatorsCasesStandSideBySideButHaveNoBest) {
  warpsweep({"run", spec("benchmark: transpose\nsweep: {variant: [tiled, padded], rows: 32, cols: 32}"), "--device",
             "emulator", "--out", "emulated", "--explain"});
  EXPECT_THAT(warpsweep({"explain", "emulated", "tiled", "padded"}).out,
              AllOf(::testing::ContainsRegex("wavefronts +1056 +64\n"), HasSubstr("32-way bank conflict")));
  expect_refusal({"explain", "emulated", "best"}, "the emulator gives no times");
}

}  // namespace
}  // namespace warpsweep::test
