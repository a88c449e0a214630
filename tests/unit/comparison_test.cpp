// Which cases of two runs match, and which have changed.
#include "report/comparison.hpp"

#include <sstream>

#include "support/demo.hpp"

namespace warpsweep::test {
namespace {

std::string compared(const Results& before, const Results& after) {
  std::ostringstream out;
  const RunComparison comparison = compare_runs(before, after, 0.03);
  write_comparison(out, comparison, 0.03);
  return (comparison.has_regression() ? "regressed\n" : "") + out.str();
}
std::string compared(const Record& before, const Record& after) {
  return compared(Results{.records = {before}}, Results{.records = {after}});
}

TEST(Compare, AChangeCountsOnlyPastTheThresholdAndWithTheIntervalsApart) {
  const Record old = timed_record("a", 1, 0.01);
  EXPECT_THAT(compared(old, timed_record("a", 1.1, 0.01)), AllOf(StartsWith("regressed"), HasSubstr("+10.0%")));
  EXPECT_THAT(compared(old, timed_record("a", 0.9, 0.01)), AllOf(Not(StartsWith("regressed")), HasSubstr("1 faster")));
  EXPECT_THAT(compared(old, timed_record("a", 1.025, 0.001)),
              StartsWith("1 case in both, at a threshold of 3%: 1 unchanged"));
  EXPECT_THAT(compared(old, timed_record("a", 1.1, 0.1)), HasSubstr("1 unchanged"));
}

TEST(Compare, ACaseThatWasOkAndIsNoLongerIsARegression) {
  Record skipped = timed_record("a", 1);
  skipped.outcome = {.status = Status::skipped, .message = "no memory"};
  EXPECT_THAT(compared(timed_record("a", 1), skipped), AllOf(StartsWith("regressed"), HasSubstr("no memory")));
  EXPECT_THAT(compared(skipped, timed_record("a", 1)), AllOf(Not(StartsWith("regressed")), HasSubstr("1 mended")));
  Record wrong = skipped;
  wrong.outcome.status = Status::wrong;
  EXPECT_THAT(compared(skipped, wrong), StartsWith("regressed"));
  EXPECT_THAT(compared(wrong, wrong), HasSubstr("1 unchanged"));
}

TEST(Compare, ASubsetMatchesWhatItSharesAndNoMatchIsAnError) {
  const Results both{.records = {timed_record("a", 1), timed_record("b", 1)}};
  EXPECT_THAT(lines_of(compared(both, {.records = {timed_record("b", 1)}})),
              ElementsAre("Only in the old run, 1 case:", HasSubstr(" a block"), StartsWith("1 case in both")));
  EXPECT_THAT(error_of([&] { compared(both, {.records = {timed_record("c", 1)}}); }),
              HasSubstr("no finished case in common"));
}

TEST(Compare, CasesStillMatchAfterAPluginGainsAParameterOrKnob) {
  Results after{.manifest = {.plugins = demo_plugins()}};
  for (const Case& which : plan_of("benchmark: demo\nsweep: {variant: tiled, cols: [8, 9]}").cases)
    after.records.push_back({.which = which});
  Results before{.records = {after.records.front()}};
  Case& older = before.records.front().which;
  older.problem = std::make_shared<Problem>(Problem{"demo", {older.problem->params[0], older.problem->params[1]}});
  older.knobs.clear();
  EXPECT_THAT(lines_of(compared(before, after)),
              ElementsAre(StartsWith("Only in the new"), HasSubstr("cols=9"), StartsWith("1 case in both")));
}

TEST(Compare, OtherModelsAreNamedAndAnotherCacheOrKindOfDeviceIsRefused) {
  Record other = timed_record("a", 1);
  other.device.name = "Another GPU";
  EXPECT_THAT(compared(timed_record("a", 1), other),
              StartsWith("These are different models: Test GPU in the old run, and Another GPU"));
  const Results warm{.run = "w", .manifest = {.measure = {.cache = Cache::warm}}, .records = {other}};
  EXPECT_THAT(error_of([&] { compared(warm, {.run = "c", .records = {other}}); }),
              StartsWith("c has `cache: cold` and w has `cache: warm`"));
  const Results emulated{.run = "e", .manifest = {.device_kind = DeviceKind::emulator}, .records = {other}};
  EXPECT_THAT(error_of([&] { compared({.run = "g", .records = {other}}, emulated); }),
              StartsWith("g ran on a GPU and e on the emulator"));
}

}  // namespace
}  // namespace warpsweep::test
