// A run's commit, and a case across many runs.
#include "store/run.hpp"
#include "support/page.hpp"
#include "system/program.hpp"

namespace warpsweep::test {
namespace {

// Six runs, at the commits 000... to 555... `creeping` takes 0.8% longer in each, and `jumping` a fifth longer from the
// fourth.
Words store_history(const std::filesystem::path& folder) {
  Words names;
  for (int i = 0; i < 6; ++i) {
    names.push_back("run" + std::to_string(i));
    store_run(folder / names.back(),
              {timed_record("creeping", 1e-3 * std::pow(1.008, i)), timed_record("jumping", i < 3 ? 2e-3 : 2.4e-3),
               timed_record("steady", 3e-3)},
              {.commit = {std::string(40, static_cast<char>('0' + i)), i == 5}});
  }
  return names;
}

using History = ProgramTest;

TEST_F(History, SmallStepsThatEachPassAreCaughtAgainstTheBestEarlierRun) {
  store_history(scratch.path());
  EXPECT_EQ(warpsweep({"compare", "run4", "run5"}).status, 0);
  const Result result = warpsweep({"compare", "run1", "run0", "run3", "run4", "run5"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out,
              AllOf(::testing::ContainsRegex("slower .* .4.1% .*creeping block=32x8, against run0 .0000000000."),
                    HasSubstr("3 cases in both, at a threshold of 3%: 2 slower, 1 unchanged")));
  EXPECT_THAT(warpsweep({"compare", "run0", "run4", "run5", "--best", "--format=jsonl"}).out,
              AllOf(HasSubstr(R"("change":"slower")"), HasSubstr(R"("old_run":"run0")")));
}

TEST_F(History, ARunRecordsTheCommitOfItsSource) {
  if (find_program("git").empty()) GTEST_SKIP() << "this test needs git";
  const auto git = [&](Words words) {
    words.insert(words.begin(),
                 {"git", "-C", scratch.path(), "-c", "user.name=test", "-c", "user.email=test@example.invalid"});
    return run_program(words).out;
  };
  const auto commit_of = [&](const std::string& folder, const std::string& text) {
    warpsweep({"run", spec("benchmark: twin_a" + text), "--device=emulator", "--out", folder});
    return warpsweep::Run::open(scratch.path() / folder).manifest().commit;
  };
  git({"init"});
  EXPECT_EQ(commit_of("uncommitted", "").hash, "");
  git({"add", "spec.yaml"});
  git({"commit", "--no-gpg-sign", "-m", "Add a spec"});
  const std::string hash = git({"rev-parse", "HEAD"}).substr(0, 10);
  EXPECT_EQ(commit_of("clean", "").short_text(), hash);
  EXPECT_EQ(commit_of("edited", " # edited").short_text(), hash + ", edited");
}

TEST_F(Page, ManyRunsDrawEachCaseAcrossThemAndNameTheCommitOfEachStep) {
  open(store_history(scratch.path()));
  EXPECT_THAT(
      browser().texts(".history tbody tr"),
      ElementsAre(
          AllOf(StartsWith("3333333333"), HasSubstr("slower"), HasSubstr("+20.0%"), HasSubstr("jumping")),
          AllOf(HasSubstr("from 0000000000 to 5555555555, edited"), HasSubstr("+4.1%"), HasSubstr("creeping"))));
  EXPECT_THAT(labels_in("history", ".legend"),
              ElementsAre(StartsWith("creeping"), StartsWith("jumping"), StartsWith("steady")));
  EXPECT_THAT(labels_in("history", ".xtick"), AllOf(Contains("0000000000"), Contains("5555555555, edited")));
}

}  // namespace
}  // namespace warpsweep::test
