// No record is doubled, mixed with another run's, or changed by where the output goes; and the gates on a run.
#include <csignal>
#include <regex>
#include <sstream>

#include "store/lock.hpp"
#include "support/program.hpp"
#include "system/program.hpp"

namespace warpsweep::test {
namespace {

namespace fs = std::filesystem;

class Records : public ProgramTest {
 protected:
  void plan(const std::string& sweep, const std::string& out = "run", const std::string& more = "") {
    ASSERT_EQ(warpsweep({"check", spec("sweep: " + sweep + "\n" + more), "--out", out, "--device", "emulator"}).status,
              0);
  }
  // Runs a shell's line in the test's folder, where $1 is the program.
  std::string shell(const std::string& line) {
    return run_program({"sh", "-c", "cd \"$2\" && " + line, "sh", installed("bin/warpsweep"), scratch.path()}).out;
  }
  pid_t start_and_pause(const Words& arguments) {
    const size_t before = record_lines().size();
    const pid_t process = start(arguments);
    EXPECT_TRUE(soon([&] { return record_lines().size() > before; }));
    kill(process, SIGSTOP);
    return process;
  }
  void copy_records(const std::string& from) {
    fs::copy(scratch.path() / from / "records", scratch.path() / "run/records");
  }

  const std::string slow_sweep = "{benchmark: faults, variant: slow, pause_ms: {from: 101, to: 112}}";
  const std::string small_sweep = "{benchmark: habits, variant: fine, id: [1, 2, 3]}";
};

TEST_F(Records, ASecondRunOfTheSameCasesIsRefusedNamingTheFirst) {
  plan(slow_sweep);
  const pid_t first = start_and_pause({"run", "run", "--shard", "0/2"});
  const std::string holder = "`warpsweep run` (process " + std::to_string(first) + " on ";
  expect_refusal({"run", "run"}, holder);
  expect_refusal({"run", "run", "--shard", "1/3"}, holder);
  expect_refusal({"submit", "run"}, holder);
  EXPECT_THAT(warpsweep({"status", "run"}).out, AllOf(HasSubstr(holder), Not(HasSubstr("To run the missing"))));
  EXPECT_EQ(warpsweep({"run", "run", "--shard", "1/2"}).status, 0);

  kill(first, SIGKILL);
  finish(first);
  EXPECT_THAT(warpsweep({"status", "run"}).out, HasSubstr("To run the missing"));
  EXPECT_EQ(warpsweep({"run", "run"}).status, 0);
  EXPECT_EQ(record_lines().size(), 12U);
}

TEST_F(Records, ASecondSubmissionIsRefusedUntilTheFirstHasEndedOrIsKilled) {
  plan(small_sweep);
  variables["PATH"] = (scratch.path() / "bin").string() + ":/bin";
  permissions(scratch.write("bin/sbatch", "#!/bin/sh\n[ -e begun ] || { touch begun; sleep 60; }; echo 77"),
              fs::perms::owner_all);
  permissions(scratch.write("bin/scontrol", "#!/bin/sh\n"), fs::perms::owner_all);
  const pid_t first = start({"submit", "run"});
  ASSERT_TRUE(soon([&] { return exists(scratch.path() / "begun"); }));
  expect_refusal({"submit", "run"}, "`warpsweep submit` (process " + std::to_string(first));
  kill(-first, SIGKILL);
  finish(first);
  EXPECT_EQ(warpsweep({"submit", "run"}).out, "job 77: 3 cases as 1 task\n");

  // Had the first sbatch reached Slurm, there would now be two tasks for the same cases.
  variables["SLURM_ARRAY_TASK_ID"] = "0";
  const pid_t task = start({"task", "run", "1"});
  EXPECT_EQ(warpsweep({"task", "run", "2"}).status, 0);
  EXPECT_EQ(finish(task).status, 0);
  EXPECT_EQ(record_lines().size(), 3U);
}

TEST_F(Records, AFolderWhoseMakingWasKilledIsMadeAgainAndNoOtherIsCleared) {
  const Words check{"check",    spec("benchmark: habits\nsweep: {variant: fine, id: {from: 1, to: 100}}"),
                    "--out",    "run",
                    "--device", "emulator"};
  largest_file = 3000;  // It is killed in the middle of cases.jsonl.
  EXPECT_EQ(warpsweep(check).status, 128 + SIGXFSZ);
  largest_file = 0;
  expect_refusal({"run", "run"}, "give that command again");
  {
    RunLock making(scratch.path() / "run");
    ASSERT_FALSE(making.take({}, "check"));
    expect_refusal(check, "is in use by `warpsweep check`");
  }
  EXPECT_EQ(warpsweep(check).status, 0);

  scratch.write("mine/lock", "");
  scratch.write("mine/plugins/blur.cu", "");
  expect_refusal({"check", "spec.yaml", "--out", "mine", "--device", "emulator"}, "is in the way");
}

TEST_F(Records, ThoseOfAnotherBuildMethodOrDeviceAreNamedAndLeftOut) {
  const auto left_out = [&](const std::string& why) {
    const Result status = warpsweep({"status", "run"});
    EXPECT_THAT(status.out, HasSubstr("3 missing"));
    EXPECT_THAT(status.err, HasSubstr("left out 3 records " + why));
  };
  plan(small_sweep);
  plan(small_sweep, "reseeded", "measure: {seed: 2}");
  warpsweep({"run", "reseeded"});
  copy_records("reseeded");
  left_out("measured with `cache=cold seed=2`, and this run with `cache=cold seed=1`");

  plan(small_sweep, "twin");
  warpsweep({"run", "twin"});
  const std::string lines = shell("cat twin/records/*");
  scratch.write("run/records/1.jsonl", std::regex_replace(lines, std::regex(R"("hash":"\w+")"), R"("hash":"0")"));
  left_out("from another build of `habits`");
  scratch.write("run/records/1.jsonl",
                std::regex_replace(lines, std::regex(R"("kind":"emulator")"), R"("kind":"cuda")"));
  left_out("from a GPU, and this run is for the emulator");

  // The same plan, made elsewhere, merges.
  copy_records("twin");
  EXPECT_EQ(warpsweep({"status", "run"}).status, 0);
}

TEST_F(Records, AChangedPluginIsRefused) {
  plan(small_sweep);
  std::ofstream(fs::directory_iterator(scratch.path() / "run/plugins")->path(), std::ios::app) << 'x';
  for (const char* command : {"run", "submit"})
    expect_refusal({command, "run"}, "has changed since the run was planned");
  EXPECT_THAT(record_lines(), IsEmpty());
}

TEST_F(Records, AClosedStreamChangesNoRecord) {
  for (const std::string redirection : {"2>&1 | true", ">/dev/null 2>&-", "<&- >&- 2>&-"}) {
    remove_all(scratch.path() / "run");
    plan("{benchmark: habits, variant: prints, id: [1, 2, 3]}");
    shell("\"$1\" run run " + redirection);
    EXPECT_THAT(record_lines(),
                AllOf(::testing::SizeIs(3), Each(AllOf(StartsWith("{"), HasSubstr(R"("status":"ok")")))))
        << redirection;
  }
}

TEST_F(Records, AnInterruptedRetryGoesOnWithTheCasesThatItHadNotReached) {
  plan(slow_sweep);
  warpsweep({"run", "run"});
  const pid_t retry = start_and_pause({"run", "run", "--retry", "ok"});
  kill(retry, SIGTERM);
  kill(retry, SIGCONT);
  EXPECT_THAT(finish(retry).err, HasSubstr("go on with `warpsweep run run --retry ok --resume 1`"));
  EXPECT_LT(record_lines().size(), 24U);
  EXPECT_EQ(warpsweep({"run", "run", "--retry", "ok", "--resume", "1"}).status, 0);
  EXPECT_EQ(record_lines().size(), 24U);
  for (const Record& record : records()) EXPECT_EQ(record.attempt, 2);
  expect_refusal({"run", "run", "--resume", "2"}, "has no retry `2`");
}

TEST_F(Records, CompareFailsIfTheNewRunHasNotFinishedTheOldOnesCases) {
  plan(small_sweep, "old");
  warpsweep({"run", "old"});
  plan(small_sweep);
  EXPECT_EQ(warpsweep({"compare", "old", "run"}).status, 1);
  warpsweep({"run", "run", "--shard", "0/3"});
  const Result result = warpsweep({"compare", "old", "run"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, AllOf(HasSubstr("Planned in the new run and not finished, 2 cases"), HasSubstr("id=3")));
  EXPECT_EQ(warpsweep({"compare", "run", "old"}).status, 0);
}

TEST_F(Records, StrictAlsoFailsWhatHasNotBeenShown) {
  const auto only_strict_fails = [&](Words arguments, const std::string& why) {
    EXPECT_EQ(warpsweep(arguments).status, 0) << why;
    arguments.emplace_back("--strict");
    const Result result = warpsweep(arguments);
    EXPECT_EQ(result.status, 1) << why;
    EXPECT_THAT(result.err, HasSubstr(why));
  };
  plan(small_sweep, "whole", "expect: store_sectors(fine) > 0");
  for (const Words& arguments :
       {Words{"run", "whole", "--strict"}, {"report", "whole", "--strict"}, {"compare", "whole", "whole", "--strict"}})
    EXPECT_EQ(warpsweep(arguments).status, 0);

  plan(small_sweep, "timed", "expect: time(fine) < 1");
  for (const Words& arguments : {Words{"run", "timed"}, {"report", "timed"}, {"compare", "whole", "timed"}})
    only_strict_fails(arguments, "`time(fine) < 1` is not judged");

  plan(small_sweep, "part");
  warpsweep({"run", "part", "--shard", "0/3"});
  only_strict_fails({"report", "part"}, "part lacks 2 cases");
  only_strict_fails({"compare", "part", "whole"}, "part lacks 2 cases");

  plan("{benchmark: habits, variant: fine, id: 1}", "fewer");
  warpsweep({"run", "fewer"});
  only_strict_fails({"compare", "whole", "fewer"}, "fewer did not plan 2 cases of whole");

  variables["CUDA_VISIBLE_DEVICES"] = "";
  EXPECT_EQ(warpsweep({"run", "spec.yaml", "--out", "fallen", "--strict"}).status, 1);
  for (const Words& arguments : {Words{"run", "fallen"}, {"report", "fallen"}, {"compare", "fewer", "fallen"}})
    only_strict_fails(arguments, "fallen fell back to the emulator");
}

TEST_F(Records, AConditionThatStartsWithAnExclamationMarkIsRefused) {
  for (const std::string condition : {"! (n > 100)", "!(n > 100)", "[n > 1, ! n > 100]", "! 'n > 100'", "!! (n > 100)",
                                      "!!n > 100", "&a ! (n > 100)", "\n  ! (n > 100)"})
    expect_refusal({"check", spec("benchmark: habits\nwhere: " + condition)}, "write `not`");
  expect_refusal({"check", spec("\ufeffwhere: ! (n > 100)\nbenchmark: habits")}, "write `not`");
  for (const std::string condition : {"'n != 3'", "&a \"n != 3\"", "!!str n > 1", ">\n  n != 3"})
    EXPECT_EQ(warpsweep({"check", spec("benchmark: habits\nwhere: " + condition)}).status, 0) << condition;
}

}  // namespace
}  // namespace warpsweep::test
