// From the text of `expect` and some records to verdicts.
#include "results/claims.hpp"

#include "model/text.hpp"
#include "report/text/claim_lines.hpp"
#include "support/demo.hpp"

namespace warpsweep::test {
namespace {

// Plans a sweep of the demo benchmark, and gives each case an `ok` record that a test then fills in.
class Claims : public ::testing::Test {
 protected:
  void plan(const std::string& sweep) {
    for (const Case& which : plan_of("benchmark: demo\nsweep: " + sweep).cases)
      records.push_back({.which = which, .task = which.problem->benchmark, .device = {.name = "A"}});
  }
  void set(const std::string& metric, const std::vector<double>& values) {
    ASSERT_EQ(values.size(), records.size());
    for (size_t i = 0; i < values.size(); ++i) records[i].outcome.metrics[metric] = values[i];
  }
  // Each with an interval of 1% either way.
  void set_times(const std::vector<double>& times) {
    set("time", times);
    for (Record& record : records) {
      Metrics& metrics = record.outcome.metrics;
      metrics.insert({{"time_low", 0.99 * metrics["time"]},
                      {"time_high", 1.01 * metrics["time"]},
                      {"bandwidth", 1e9 / metrics["time"]}});
    }
  }

  JudgedClaim judged(const std::string& claim) {
    return judge_claims({.claims = {claim}, .plugins = demo_plugins()}, HeldRecords(records, missing)).at(0);
  }
  // "holds: 1.000 s < 2.000 s", for each judgement.
  std::vector<std::string> rulings(const std::string& claim) {
    std::vector<std::string> all;
    for (const Judgement& one : judged(claim).judgements)
      all.push_back(std::string(verdict_names.at(static_cast<size_t>(one.ruling.verdict))) + ": " + one.ruling.grounds);
    return all;
  }
  std::string ruling(const std::string& claim) { return join(rulings(claim), "\n"); }

  std::vector<Record> records;
  std::vector<Case> missing;
};

TEST_F(Claims, AMetricIsThatOfTheFastestMatchingCase) {
  plan("{variant: [plain, tuned], block: [64, 32x4], grid: 4*sms}");
  set_times({3, 1, 2});
  set("registers", {10, 20, 30});
  EXPECT_EQ(ruling("time(plain) < time(tuned)"), "holds: 1.000 s < 2.000 s");
  EXPECT_EQ(ruling("registers(plain) == 20"), "holds: 20 == 20");
  EXPECT_EQ(ruling("time(plain, block=64) < time(tuned)"),
            "fails: 3.000 s < 2.000 s (plain block=64 grid=4*sms; tuned)");
  EXPECT_EQ(ruling("TIME( Plain , Block = (16*2) X 4x1, grid=sms*4, dtype='F32', rows=2^3 ) < 2"),
            "holds: 1.000 s < 2");
}

TEST_F(Claims, TimesWhoseIntervalsOverlapAreNotJudged) {
  plan("{variant: [plain, tuned]}");
  set_times({1, 1.015});
  for (const char* claim :
       {"time(plain) < time(tuned)", "time(plain) > time(tuned)", "time(plain) == time(tuned)",
        "bandwidth(plain) > bandwidth(tuned)", "not time(plain) < time(tuned)", "time(tuned) / time(plain) < 1.02"})
    EXPECT_THAT(ruling(claim), AllOf(StartsWith("not judged"), HasSubstr("too close"))) << claim;
  EXPECT_THAT(ruling("abs(time(tuned) / time(plain) - 1) < 0.05"), StartsWith("holds"));
  for (const char* claim :
       {"abs(time(tuned) / time(plain) - 1.015) < 0.01", "abs(time(tuned) / time(plain) - 1) > 0.001",
        "max(time(tuned) / time(plain), time(plain) / time(tuned)) > 1.001"})
    EXPECT_THAT(ruling(claim), StartsWith("not judged")) << claim;
  EXPECT_THAT(ruling("time(plain) < time(tuned) or time(plain) < 2"), StartsWith("holds"));
  EXPECT_THAT(ruling("time(plain) < time(tuned) and time(plain) > 2"), StartsWith("fails"));
}

TEST_F(Claims, WithNoTimesEveryMatchingCaseMustBearItOut) {
  plan("{variant: [plain, tiled], block: [64, 128]}");
  set("load_requests", {1, 4, 3, 5});
  set("load_sectors", {4, 16, 3, 5});
  EXPECT_THAT(ruling("load_sectors(plain) == 4 * load_requests(plain)"), StartsWith("holds"));
  EXPECT_EQ(ruling("load_requests(plain) < load_requests(tiled)"),
            "fails: 4 < 3 (plain block=128; tiled tile=16 block=64)");
  EXPECT_EQ(ruling("time(plain) < time(tiled)"), "not judged: `plain` has no time in this run");
}

TEST_F(Claims, ItIsJudgedForEachCombinationOfTheParametersThatItDoesNotPinAndMayUseThem) {
  plan("{variant: tuned, dtype: [f32, f64], rows: [1, 2]}");
  set_times({1, 2, 4, 16});
  EXPECT_THAT(rulings("time(tuned) < 3 * rows"), ElementsAre(StartsWith("fails: 4.0"), StartsWith("fails: 16.0"),
                                                             StartsWith("holds"), StartsWith("holds")));
  EXPECT_THAT(rulings("time(tuned, rows=2) < 3 * time(tuned, rows=1)"),
              ElementsAre(StartsWith("fails: 16.0"), StartsWith("holds: 2.0")));
  EXPECT_THAT(rulings("time(tuned) < 5 * time(tuned, rows=1)"), AllOf(::testing::SizeIs(4), Each(StartsWith("holds"))));
  EXPECT_EQ(judged("dtype == f64 or time(tuned) < 3").verdict(), Verdict::holds);
  EXPECT_THAT(lines_of(claim_lines(judged("time(tuned, rows=2) < 3"), 4)),
              ElementsAre("  fails       time(tuned, rows=2) < 3", HasSubstr(" dtype=f64: 16.00 s < 3"),
                          HasSubstr(" dtype=f32: 2.000 s < 3 [holds]")));
}

TEST_F(Claims, DeviceModelsAreNeverPooled) {
  plan("{variant: [plain, tuned]}");
  set_times({1, 2});
  records[1].device.name = "B";
  EXPECT_THAT(rulings("time(plain) < time(tuned)"),
              ElementsAre(HasSubstr("`tuned` ran on another model"), HasSubstr("`plain` ran on another model")));
}

TEST_F(Claims, ASkippedCaseOnAnotherModelDoesNotFailIt) {
  plan("{variant: plain, block: [64, 128]}");
  set_times({1, 1});
  records[1] = {
      .which = records[1].which, .task = "demo", .outcome = {.status = Status::skipped}, .device = {.name = "B"}};
  EXPECT_THAT(rulings("time(plain) < 2"), ElementsAre(StartsWith("not judged"), StartsWith("holds")));
}

TEST_F(Claims, ACaseThatAFreeParameterRulesOutIsNamed) {
  plan("{variant: tuned, rows: [1, 2], cols: rows}");
  set_times({1, 2});
  EXPECT_THAT(rulings("time(tuned, rows=1) < time(tuned, rows=2)"),
              Contains(HasSubstr("with dtype=f32 cols=1, which the claim leaves free")));
}

TEST_F(Claims, AVariantThatWasMeantToRunAndIsNotOkFailsItButAnAbsentOneIsNotJudged) {
  plan("{variant: [plain, tuned], block: [64, 128]}");
  set_times({1, 1, 2});
  const std::string claim = "time(plain) < time(tuned)";
  EXPECT_EQ(ruling("time(tiled) < time(tuned)"),
            "not judged: time(tiled) < 2.000 s: `tiled` has no such case in the plan");
  EXPECT_EQ(ruling("time(plain, rows=9) < 1"), "not judged: the plan has no such case");
  records[2].outcome = {.status = Status::wrong, .message = "at index 3"};
  EXPECT_EQ(ruling(claim), "fails: 1.000 s < time(tuned): `tuned` has no `ok` case (wrong: at index 3)");
  EXPECT_THAT(ruling("not time(tuned) < 1"), StartsWith("fails"));
  EXPECT_EQ(ruling("rows == 8 or time(tuned) < 1"), "holds: by its parameters alone");
  records[2].outcome = {.status = Status::skipped, .message = "no memory"};
  EXPECT_THAT(ruling(claim), StartsWith("fails"));
  records[2].outcome.cause = EndCause::gpu_only;
  EXPECT_EQ(ruling("time(tuned) < 1"), "not judged: `tuned` is GPU only");
  EXPECT_THAT(ruling("time(tuned) < 1 and time(plain) > 5"), StartsWith("fails"));
  missing = {records[0].which};
  records.erase(records.begin());
  EXPECT_EQ(ruling("time(plain) < 5"), "not judged: `plain` has cases that are not run yet");
}

TEST_F(Claims, ArithmeticThatHasNoAnswerIsNotJudged) {
  plan("{variant: tuned}");
  set("bank_conflicts", {0});
  EXPECT_EQ(ruling("1 / bank_conflicts(tuned) > 0"), "not judged: 1 / 0 > 0: division by zero");
}

TEST_F(Claims, AMistakeIsNamedWhereItStandsBeforeAnythingRuns) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"tme(plain) < 1", "3:5: unknown metric `tme`; did you mean `time`"},
      {"time(plian) < 1", "3:10: unknown variant `plian`; did you mean `plain`"},
      {"time(plain, blok=32) < 1", "3:17: `plain` has no axis `blok`; did you mean `block`"},
      {"time(tuned, block=32) < 1", "3:17: `tuned` has no axis `block`"},
      {"time(tiled, tile=17) < 1", "3:22: `tile` must be one of 16, 32"},
      {"time(tiled, rows=1, rows=2) < 1", "`rows` is pinned twice"},
      {"time(tiled, rows==1) < 1", "write axis=value"},
      {"time(block=32) < 1", "takes a variant first"},
      {"time(plain, benchmark=dmo) < 1", "did you mean `demo`"},
      {"time(plain, rows=8) < rows", "3:27: `rows` has no one value here"},
      {"time(plain) < block", "`block` has no one value here"},
      {"time(plain)", "must compare something"},
      {"time(plain) < 1ms", "write 1e-3 for 1 ms"},
      {"occupancy(plain) > 90%", "0.9 for 90%"},
      {"time(plain, block: 32) < 1", "write a pin as block=32x8"},
      {"rows < 9", "must read a metric"},
      {"time(plain) < time(only)", "none has all the variants"},
      {"time(plain < 1", "`)` is missing"}};
  for (const auto& [claim, message] : mistakes) {
    const std::string spec = "sweep: [{benchmark: demo}, {benchmark: pick}]\nexpect:\n  - " + claim;
    EXPECT_THAT(error_of([&] { plan_of(spec); }), HasSubstr(message));
  }
  EXPECT_THAT(error_of([] { plan_of("benchmark: demo\nexpect: [time(plain, rows=8) < 1]"); }),
              HasSubstr("put quotes round"));
  EXPECT_THAT(error_of([] { plan_of("benchmark: demo\nbaseline: plane"); }),
              HasSubstr("2:11: unknown variant `plane`"));
}

}  // namespace
}  // namespace warpsweep::test
