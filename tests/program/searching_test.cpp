// Searches, through the real program.
#include <csignal>
#include <nlohmann/json.hpp>
#include <set>

#include "model/text.hpp"
#include "support/landscape.hpp"
#include "support/program.hpp"

namespace warpsweep::test {
namespace {

class Searching : public ProgramTest {
 protected:
  void plan(const std::string& text, const std::string& run = "run") {
    const Result result = warpsweep({"check", spec(text), "--out", run, "--device", "emulator"});
    ASSERT_EQ(result.status, 0) << result.err;
  }
  Result search(const std::string& text, const std::string& run = "run") {
    plan(text, run);
    return warpsweep({"run", run});
  }
  // In the order that they were proposed.
  Words cases_of(const std::string& run = "run") {
    Words labels;
    for (const Record& record : records(run)) labels.push_back(full_label(record.which));
    return labels;
  }
  void wait_for_records(size_t count) {
    ASSERT_TRUE(soon([&] { return record_lines().size() >= count; }));
  }
};

TEST_F(Searching, ItFindsTheBestOfABillionAndSaysHow) {
  const std::string text = landscape_search("cases: 80") + "expect: cost(tuned, x=71, y=30, z=50) < cost(plain)";
  EXPECT_THAT(warpsweep({"check", spec(text)}).out,
              HasSubstr("a search of 80 cases for 1 problem; 1.2e+09 combinations"));
  const Result result = search(landscape_search("cases: 80"));
  EXPECT_THAT(cases_of().at(0), HasSubstr("plain"));
  EXPECT_THAT(cases_of().at(1), HasSubstr("x=10 y=10 z=10 idle=0"));
  EXPECT_THAT(result.err, HasSubstr("; best so far cost 1."));
  EXPECT_THAT(lines_of(result.out),
              AllOf(Contains("  a search tried 80 of 1.2e+09 legal cases"), Contains(HasSubstr("best cost so far")),
                    Contains(::testing::ContainsRegex("^  x +[0-9.]+x ")), Not(Contains(StartsWith("  idle  ")))));
  EXPECT_EQ(result.status, 1) << "a wrong case fails a search too";
  const auto best = nlohmann::json::parse(warpsweep({"best", "run", "--format", "json"}).out).at(0);
  EXPECT_LT(best["objective"]["cost"], 1.05);
  EXPECT_NEAR(best["knobs"]["x"], 71, 4);
  EXPECT_THAT(search(text, "claimed").out, HasSubstr("1 claim: 1 holds"));
}

TEST_F(Searching, TheWinnersSettingsPlanItAloneAndItsFlagsSayWhatTheyLack) {
  search(landscape_search("cases: 8"));
  Words again = split(warpsweep({"best", "run", "--format", "set"}).out, " \n");
  again.insert(again.begin(), {"run", "spec.yaml", "--device", "emulator", "--out", "again"});
  ASSERT_EQ(warpsweep(again).status, 0);
  const auto best = nlohmann::json::parse(warpsweep({"best", "run", "--format", "json"}).out).at(0);
  ASSERT_EQ(records("again").size(), 1U);
  EXPECT_EQ(to_hex(records("again").front().which.id), best["case"].get<std::string>());
  EXPECT_THAT(warpsweep({"best", "run", "--format", "flags"}).err, HasSubstr("flags give only macros, and not "));
  EXPECT_THAT(warpsweep({"best", "run", "--format", "header"}).err, HasSubstr("by cost, and not by time"));
}

TEST_F(Searching, KillsWorkersAndShardsChangeNoCaseAndRepeatNone) {
  const std::string text = landscape_search("cases: 50", "n: [1, 2, 3], pause_ms: 10");
  search(text, "alone");
  plan(text);
  for (const size_t count : {size_t{10}, size_t{45}}) {
    const pid_t process = start({"run", "run", "--device", "emulator,emulator"});
    wait_for_records(count);
    kill(process, SIGKILL);
    finish(process);
  }
  EXPECT_THAT(warpsweep({"status", "run"}).out, AllOf(HasSubstr("150 cases: "), HasSubstr("To go on with the search")));
  std::vector<pid_t> shards;
  for (const char* shard : {"0/3", "1/3", "2/3"}) shards.push_back(start({"run", "run", "--shard", shard}));
  wait_for_records(90);
  kill(shards.front(), SIGKILL);
  for (const pid_t shard : shards) finish(shard);
  EXPECT_EQ(record_lines().size(), 150U);
  EXPECT_EQ(cases_of(), cases_of("alone"));
}

TEST_F(Searching, ShardsRepeatNoCaseWhereTheFileSystemsLocksAreMissingOrHoldOnOneNode) {
  variables["LD_PRELOAD"] = installed("lib/warpsweep/stand-ins/no_locks.so");
  for (const std::string locks : {"none", "local"}) {
    variables["LOCKS"] = locks;
    plan(landscape_search("cases: 40", "n: 1, pause_ms: 10"), locks);
    std::vector<pid_t> shards;
    for (const char* shard : {"0/3", "1/3", "2/3"}) shards.push_back(start({"run", locks, "--shard", shard}));
    for (const pid_t shard : shards) {
      const Result result = finish(shard);
      EXPECT_LT(result.status, 2) << result.err;
      EXPECT_EQ(result.err.find("cannot lock") != std::string::npos, locks == "none");
    }
    EXPECT_EQ(record_lines(locks).size(), 40U) << locks;
    EXPECT_TRUE(is_empty(scratch.path() / locks / "search/taken"));
  }
}

TEST_F(Searching, ALargerBudgetTakesAMovedRunFurtherAndNothingElseCanChange) {
  search(landscape_search("cases: 20"), "first");
  const Words before = cases_of("first");
  rename(scratch.path() / "first", scratch.path() / "run");
  remove(scratch.path() / "spec.yaml");
  for (const char* change : {"x=3", "search.minimize=time", "measure.seed=2"})
    expect_refusal({"run", "run", "--set", change}, "frozen, but for search.cases=N");
  expect_refusal({"report", "run", "-o", "run/search/0/9.json", "--format", "csv"}, "part of a run");
  warpsweep({"run", "run", "--set", "search.cases=45"});
  const Words after = cases_of();
  ASSERT_EQ(record_lines().size(), 45U);
  EXPECT_EQ(Words(after.begin(), after.begin() + 20), before);
  EXPECT_THAT(warpsweep({"run", "run"}).err, HasSubstr("no case is left"));
}

TEST_F(Searching, ABudgetOfTimeEndsItAndCanBeRaised) {
  search(landscape_search("time: 500ms", "pause_ms: 20"));
  const size_t first = record_lines().size();
  EXPECT_THAT(first, AllOf(::testing::Ge(2U), ::testing::Le(30U)));
  EXPECT_THAT(warpsweep({"status", "run"}).out, Not(HasSubstr("To go on")));
  warpsweep({"run", "run", "--set", "search.time=1h", "--set", "search.cases=40"});
  EXPECT_EQ(record_lines().size(), 40U);
}

TEST_F(Searching, ARetryRunsOnlyThoseCasesAgain) {
  search(landscape_search("cases: 30"));
  const auto wrong = std::ranges::count(records(), Status::wrong, [](const Record& one) { return one.outcome.status; });
  ASSERT_GT(wrong, 0);
  warpsweep({"run", "run", "--retry", "wrong"});
  EXPECT_EQ(std::ssize(record_lines()), 30 + wrong);
  EXPECT_EQ(records().size(), 30U);
}

TEST_F(Searching, WinnersAreComparedByTheObjectiveAndAnOpenSearchProvesNothing) {
  const std::string claim = "expect: cost(plain) > 0";
  search(landscape_search("cases: 3") + claim, "short");
  search(landscape_search("cases: 60") + claim, "long");
  EXPECT_THAT(warpsweep({"compare", "short", "long", "--best"}).out, HasSubstr("1 better"));
  const Result worse = warpsweep({"compare", "long", "short", "--best"});
  EXPECT_EQ(worse.status, 1);
  EXPECT_THAT(worse.out, AllOf(HasSubstr("1 worse"), HasSubstr("cost 10.83")));

  plan(landscape_search("time: 1h", "pause_ms: 20") + claim);
  const pid_t process = start({"run", "run"});
  wait_for_records(5);
  kill(process, SIGTERM);
  finish(process);
  EXPECT_THAT(warpsweep({"report", "run"}).out,
              AllOf(HasSubstr("1 not judged"), HasSubstr("search of 1 problem is not finished")));
  EXPECT_THAT(warpsweep({"best", "run"}).err, HasSubstr("the best so far"));
  EXPECT_THAT(warpsweep({"compare", "short", "run", "--best"}).out, HasSubstr("1 not finished"));
}

TEST_F(Searching, ASmallSpaceIsTriedWholeAndTheEmulatorSaysThatItHasNoTimes) {
  const Result result = warpsweep(
      {"run", spec("benchmark: landscape\nsweep: {x: [1, 2, 3], n: [1, 2], where: x > n}\nsearch: {cases: 99}"),
       "--out", "run", "--device", "emulator"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("the emulator gives no times"));
  EXPECT_THAT(result.out, AllOf(HasSubstr("tried 3 of 3 legal cases"), HasSubstr("5 cases: 5 ok\n")));
  EXPECT_EQ(warpsweep({"status", "run"}).status, 0);
}

using SearchingGpu = DeviceTest;

TEST_P(SearchingGpu, ASearchOfASourceBuildsAheadDropsSlowCasesAndVerifiesThemAll) {
  WARPSWEEP_NEED_NVCC();
  const Result result = warpsweep({"run", installed("share/warpsweep/examples/blur/blur.yaml"), "--set",
                                   "search.cases=30", "--out", "run", "--device", GetParam()});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(record_lines().size(), 30U);
  size_t dropped = 0;
  for (const Record& record : records()) {
    EXPECT_EQ(record.outcome.verified, record.outcome.status == Status::ok);
    dropped += join(record.outcome.warnings, " ").find("measure.drop") != std::string::npos ? 1 : 0;
  }
  EXPECT_GT(dropped, 0U);
  EXPECT_THAT(warpsweep({"best", "run", "--format", "flags"}).out, HasSubstr("-DBLOCK_X="));
}
WARPSWEEP_ON_A_GPU(SearchingGpu);

}  // namespace
}  // namespace warpsweep::test
