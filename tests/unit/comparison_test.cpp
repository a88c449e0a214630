// Which cases of two runs match, and which have changed.
#include <nlohmann/json.hpp>
#include <sstream>

#include "report/text/comparison_text.hpp"
#include "support/demo.hpp"
#include "support/held_run.hpp"

namespace warpsweep::test {
namespace {

std::string compared(const HeldRun& before, const HeldRun& after) {
  std::ostringstream out;
  const RunComparison comparison = compare_runs(before, after, 0.03);
  write_comparison(out, comparison, Detail::summary);
  return (comparison.has_regression() ? "regressed\n" : "") + out.str();
}
std::string compared(const Record& before, const Record& after) {
  return compared(HeldRun{.records = {before}}, HeldRun{.records = {after}});
}

TEST(Compare, AChangeCountsOnlyPastTheThresholdAndWithTheIntervalsApart) {
  const Record old = timed_record("a", 1, 0.01);
  EXPECT_THAT(compared(old, timed_record("a", 1.1, 0.01)), AllOf(StartsWith("regressed"), HasSubstr("+10.0%")));
  EXPECT_THAT(compared(old, timed_record("a", 0.9, 0.01)), AllOf(Not(StartsWith("regressed")), HasSubstr("1 faster")));
  EXPECT_THAT(compared(old, timed_record("a", 1.025, 0.001)),
              AllOf(HasSubstr("+2.5%"), HasSubstr("\n1 case in both, at a threshold of 3%: 1 unchanged")));
  EXPECT_THAT(compared(old, timed_record("a", 1.1, 0.1)), HasSubstr("1 unchanged"));
}

TEST(Compare, TheFirstReleasesIntervalsAreWidened) {
  Record old = timed_record("a", 23.8e-6, 1e-8);
  const Record now = timed_record("a", 25.8e-6, 1e-8);
  EXPECT_THAT(compared(old, now), StartsWith("regressed"));
  old.method = "";
  EXPECT_THAT(compared(old, now), HasSubstr("1 unchanged"));
  EXPECT_THAT(compared(old, timed_record("a", 28e-6)), StartsWith("regressed"));
}

TEST(Compare, AChainOfKernelsMayHaveHadASlowStream) {
  Record now = timed_record("a", 22.6e-6, 0.3e-6);
  EXPECT_THAT(compared(timed_record("a", 21.5e-6, 0.3e-6), now), StartsWith("regressed"));
  now.outcome.metrics[kernel_count_metric] = 7;
  EXPECT_THAT(compared(timed_record("a", 21.5e-6, 0.3e-6), now), HasSubstr("1 unchanged"));
}

TEST(Compare, ACaseThatOnlyOneRunTimedInAGraphIsComparedBetweenEvents) {
  Record in_graph = timed_record("a", 1);
  in_graph.outcome.metrics[events_time_metric] = 3;
  EXPECT_THAT(compared(in_graph, timed_record("a", 3)), AllOf(HasSubstr("between events"), HasSubstr("1 unchanged")));
  EXPECT_THAT(compared(in_graph, timed_record("a", 4)), AllOf(StartsWith("regressed"), HasSubstr("+33.3%")));
}

TEST(Compare, ATimeFromASharedGpuGetsNoVerdict) {
  Record shared = timed_record("a", 2, 0.01);
  shared.outcome.was_gpu_shared = true;
  EXPECT_THAT(compared(timed_record("a", 1, 0.01), shared),
              AllOf(Not(StartsWith("regressed")), HasSubstr("using the GPU in the new run"), HasSubstr("1 unjudged")));
  EXPECT_THAT(compared(shared, timed_record("a", 1, 0.01)),
              AllOf(HasSubstr("in the old run"), Not(HasSubstr("faster"))));
}

TEST(Compare, TheLargestChangesAreListedEvenIfNoneCountsAndAllOnRequest) {
  HeldRun before;
  HeldRun after;
  for (int i = 0; i < 40; ++i) {
    before.records.push_back(timed_record("v" + std::to_string(i), 1, 0.1));
    after.records.push_back(timed_record("v" + std::to_string(i), 1 + (i % 2 == 0 ? i : -i) * 1e-4, 0.1));
  }
  EXPECT_THAT(lines_of(compared(before, after)),
              ElementsAre(HasSubstr("change"), HasSubstr("v38"), HasSubstr("v36"), HasSubstr("v35"), HasSubstr("v37"),
                          HasSubstr("v39"), HasSubstr("40 unchanged")));
  std::ostringstream all;
  write_comparison(all, compare_runs(before, after, 0.03), Detail::all);
  EXPECT_EQ(lines_of(all.str()).size(), 42U);
}

TEST(Compare, WinnersAreMatchedByTheirProblem) {
  const HeldRun before{.records = {timed_record("a", 1), timed_record("b", 2)}};
  HeldRun after{.records = {timed_record("a", 3), timed_record("c", 1.01)}};
  std::ostringstream out;
  write_comparison(out, compare_winners(before, after, 0.03), Detail::summary);
  EXPECT_THAT(out.str(), AllOf(HasSubstr("c block=32x8 (was a block=32x8)"), HasSubstr("1 problem in both"),
                               HasSubstr("1 unchanged")));
  EXPECT_TRUE(compare_winners(before, HeldRun{.records = {after.records.front()}}, 0.03).has_regression());
  after.records.front().outcome = {.status = Status::wrong};
  EXPECT_EQ(compare_winners(before, after, 0.03).matches.at(0).change, Change::broken);
  HeldRun split = before;
  split.records.back().device.name = "Another GPU";
  EXPECT_THAT(error_of([&] { compare_winners(before, split, 0.03); }), HasSubstr("split across GPU models"));
  after.missing = {timed_record("d", 1).which};
  EXPECT_EQ(compare_winners(before, after, 0.03).unfinished.size(), 1U);
}

TEST(Compare, MarkdownKeepsTextAsTextAndJsonHasEveryCase) {
  const HeldRun before{.records = {timed_record("a", 1), timed_record("b", 1), timed_record("gone", 1)}};
  HeldRun after{.records = {timed_record("a", 2), timed_record("b", 1)}};
  after.records.back().outcome = {.status = Status::failed, .message = "<b>|x|\n@all"};
  const RunComparison comparison = compare_runs(before, after, 0.03);
  std::ostringstream markdown;
  write_comparison_markdown(markdown, comparison, Detail::summary);
  EXPECT_THAT(markdown.str(),
              AllOf(HasSubstr("| slower | 1.000 s | 2.000 s | +100.0% |"), HasSubstr(R"(| \<b\>\|x\| \@all |)")));
  std::ostringstream jsonl;
  write_comparison_jsonl(jsonl, comparison);
  const std::vector<std::string> lines = lines_of(jsonl.str());
  ASSERT_EQ(lines.size(), 3U);
  EXPECT_EQ(nlohmann::json::parse(lines[0])["new"]["status"], "failed");
  EXPECT_EQ(nlohmann::json::parse(lines[1])["ratio"], 2);
  EXPECT_EQ(nlohmann::json::parse(lines[2])["change"], "only_old");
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
  const HeldRun both{.records = {timed_record("a", 1), timed_record("b", 1)}};
  EXPECT_THAT(lines_of(compared(both, {.records = {timed_record("b", 1)}})),
              ElementsAre("Only in the old run, 1 case:", HasSubstr(" a block"), StartsWith("1 case in both")));
  EXPECT_THAT(error_of([&] { compared(both, {.records = {timed_record("c", 1)}}); }),
              HasSubstr("no finished case in common"));
}

TEST(Compare, CasesStillMatchAfterAPluginGainsAParameterOrKnob) {
  HeldRun after{.manifest = {.plugins = demo_plugins()}};
  for (const Case& which : plan_of("benchmark: demo\nsweep: {variant: tiled, cols: [8, 9]}").cases)
    after.records.push_back({.which = which});
  HeldRun before{.records = {after.records.front()}};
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
  const HeldRun warm{.run = "w", .manifest = {.measure = {.cache = Cache::warm}}, .records = {other}};
  EXPECT_THAT(error_of([&] { compared(warm, {.run = "c", .records = {other}}); }),
              StartsWith("w has `cache: warm` and c has `cache: cold`"));
  const HeldRun graph{.run = "g", .manifest = {.measure = {.timer = TimerKind::graph}}, .records = {other}};
  EXPECT_THAT(error_of([&] { compared(graph, {.run = "c", .records = {other}}); }),
              StartsWith("g has `timer: graph` and c has `timer: events`"));
  const HeldRun emulated{.run = "e", .manifest = {.device_kind = DeviceKind::emulator}, .records = {other}};
  EXPECT_THAT(error_of([&] { compared({.run = "g", .records = {other}}, emulated); }),
              StartsWith("g ran on a GPU and e on the emulator"));
}

}  // namespace
}  // namespace warpsweep::test
