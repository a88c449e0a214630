// What `submit` asks of Slurm, and many writers at once. No cluster is needed; slurm_test.cpp has a real one.

#include <sys/mount.h>
#include <sys/stat.h>

#include <csignal>
#include <set>

#include "model/text.hpp"
#include "support/program.hpp"

namespace warpsweep::test {
namespace {

class Submit : public ProgramTest {
 protected:
  Submit() { variables["PATH"] = scratch.path() / "bin"; }

  void fake(const std::string& program, const std::string& script) {
    permissions(scratch.write("bin/" + program, "#!/bin/sh\n" + script), std::filesystem::perms::owner_all);
  }
  Result submit(const std::string& more_spec, const Words& more) {
    Words arguments{"submit", spec("benchmark: faults\nsweep: {variant: good, n: {from: 1, to: 2500}}\n" + more_spec),
                    "--out", "run"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return warpsweep(arguments);
  }
  void expect_refusal(const std::string& more_spec, Words more, const std::string& message) {
    more.insert(more.begin(), {"--device", "emulator"});
    const Result result = submit(more_spec, more);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(message));
    EXPECT_FALSE(exists(scratch.path() / "run"));
  }
};

TEST_F(Submit, ADryRunPrintsTheCommandAndMakesNothing) {
  const Result result =
      submit("name: a $(b)\nslurm: {Time: 30:00, mem_per_cpu: 2G, exclusive: true, hold: false, partition: [a, b]}",
             {"--device", "emulator", "--dry-run", "--", "-A", "lab", "--array=%2"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, AllOf(StartsWith("sbatch '--job-name=a $(b)' "),
                                HasSubstr(" --time=30:00 --mem-per-cpu=2G --exclusive --partition=a,b -A lab "),
                                HasSubstr(" --array=0-2%2 "), Not(HasSubstr("--gres")), Not(HasSubstr("--hold"))));
  EXPECT_THAT(result.err, HasSubstr("2500 cases as 3 tasks"));
  EXPECT_FALSE(exists(scratch.path() / "run"));
}

TEST_F(Submit, ADryRunNeedsNoAnswerFromTheCluster) {
  fake("scontrol", "echo 'no controller' >&2; exit 1");
  const Result result = submit("", {"--device", "emulator", "--dry-run"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("no controller"));
  expect_refusal("", {}, "no controller");
}

TEST_F(Submit, ATaskAsksForAGpuUnlessItIsAskedForOrRuledOut) {
  WARPSWEEP_NEED_NVCC();
  const auto gres_of = [&](const std::string& slurm, Words more = {}) {
    more.insert(more.begin(), {"--dry-run", "--"});
    Words words = split(submit("slurm: {" + slurm + "}", more).out, " \n");
    EXPECT_THAT(words, Contains("sbatch"));
    std::erase_if(words, [](const std::string& word) { return !word.starts_with("--gres"); });
    return join(words, " ");
  };
  EXPECT_EQ(gres_of(""), "--gres=gpu:1");
  EXPECT_EQ(gres_of("gres: 'lscratch:10'"), "--gres=lscratch:10,gpu:1");
  EXPECT_EQ(gres_of("gres: 'gpu:2'", {"--gres", "tmp:1"}), "--gres=tmp:1,gpu:1");
  EXPECT_EQ(gres_of("gres: ['tmp:1', 'gpu:h100:2']"), "--gres=tmp:1,gpu:h100:2");
  EXPECT_EQ(gres_of("tres-per-task: cpu=4"), "--gres=gpu:1");
  for (const char* slurm : {"gres: false", "gres: no", "gres: none", "tres-per-task: 'cpu=4,gres/gpu=1'", "gpus: 1"})
    EXPECT_EQ(gres_of(slurm), "") << slurm;
  EXPECT_EQ(gres_of("gres: false", {"--gres=gpu:2"}), "--gres=gpu:2");
  variables["SBATCH_GRES"] = "lscratch:5";
  EXPECT_EQ(gres_of(""), "--gres=lscratch:5,gpu:1");
  variables.erase("SBATCH_GRES");
  fake("scontrol", "echo; echo 'GresTypes = (null)'; echo 'Next = gpu'");
  EXPECT_EQ(gres_of(""), "");
  EXPECT_THAT(submit("", {"--dry-run"}).err, HasSubstr("no GRES named gpu"));
  EXPECT_EQ(gres_of("clusters: north"), "--gres=gpu:1");
}

TEST_F(Submit, RequeuingCanBeSwitchedOffAndYesAndNoAreSwitchesToo) {
  EXPECT_THAT(
      submit("slurm: {requeue: no, exclusive: yes, hold: off, nice: 0, kill-on-invalid-dep: yes}",
             {"--device", "emulator", "--dry-run"})
          .out,
      AllOf(HasSubstr(" --no-requeue --exclusive --nice=0 --kill-on-invalid-dep=yes "), Not(HasSubstr(" --requeue"))));
}

TEST_F(Submit, ASiteThatCancelsPreemptedJobsAndARunThatHasMovedAreNamed) {
  fake("scontrol", "echo; echo 'PreemptMode = CANCEL'");
  fake("sbatch", "echo 77");
  fake("squeue", "");
  EXPECT_THAT(submit("", {"--device", "emulator"}).err, HasSubstr("cancels a preempted task"));
  EXPECT_THAT(warpsweep({"status", "run"}).out, Not(HasSubstr("moved")));
  rename(scratch.path() / "run", scratch.path() / "elsewhere");
  EXPECT_THAT(warpsweep({"status", "elsewhere"}).out, HasSubstr("The run was moved here from "));
  variables["SLURM_ARRAY_TASK_ID"] = "0";
  ProgramTest::expect_refusal({"task", "run", "1"}, "moved or deleted during its job");
}

TEST_F(Submit, ARunOnAMountThatForbidsCodeSaysSoAndRecordsNothing) {
  const std::filesystem::path folder = scratch.path() / "home";
  create_directory(folder);
  if (mount("none", folder.c_str(), "tmpfs", MS_NOEXEC, nullptr) != 0) GTEST_SKIP() << "this test needs to mount";
  const Undo unmount([&] { umount2(folder.c_str(), MNT_DETACH); });
  ProgramTest::expect_refusal({"run", spec("benchmark: faults"), "--device", "emulator", "--out", "home/run"},
                              "mounted `noexec`");
  EXPECT_THAT(record_lines("home/run"), IsEmpty());
}

TEST_F(Submit, AMissingSbatchOrAMistakenOptionIsNamedAndLeavesNothing) {
  expect_refusal("", {}, "`sbatch` is not on the PATH");
  expect_refusal("slurm: {output: x.log}", {}, "spec.yaml:3:9: sbatch's --output cannot be set");
  expect_refusal("slurm: {p: gpu}", {}, "no long option of sbatch");
  expect_refusal("", {"--", "--array=0-9"}, "--shards sets the number of tasks");
  expect_refusal("", {"--", "job.sh"}, "unexpected `job.sh`");
  expect_refusal("", {"--partition=gpu"}, "go after `--`");
  expect_refusal("", {"--shards", "0"}, "at least 1");
}

TEST_F(Submit, ATimeLimitWithinTheWarningIsRefusedHoweverItIsGiven) {
  expect_refusal("slurm: {time: 1:00}", {}, "Slurm reads the time limit 1:00 as 60 s, and a task stops 90 s before");
  for (const char* limit : {"--time=1", "-t1", "--time=0:90", "--time=00:01:30", "--time=0-0:1", "--time=0-00:00:45"})
    expect_refusal("slurm: {time: 30}", {"--", limit}, "Slurm reads the time limit");
  expect_refusal("", {"--", "-t", "1"}, "Slurm reads the time limit");
  for (const char* limit : {"0", "2", "1:00:00", "0-1", "0-1:00", "1-0", "0:2:00", "UNLIMITED"})
    EXPECT_EQ(submit("slurm: {time: 1}", {"--device", "emulator", "--dry-run", "--", "--time", limit}).status, 0)
        << limit;
  variables["SBATCH_TIMELIMIT"] = "1";
  expect_refusal("", {}, "Slurm reads the time limit");
}

TEST_F(Submit, ItReadsASitesLimitAndFindsTheJobIdAmongItsBanners) {
  fake("scontrol",
       "echo; echo 'MaxArraySize = 1001'; echo 'SchedulerParameters = bf_continue,max_array_tasks=2,defer'");
  fake("sbatch", "echo 'Maintenance on 12'; echo '77;north'; echo '3 jobs are ahead of you'");
  fake("squeue",
       R"(case "$*" in *--jobs=77*--clusters=north*) echo 'CLUSTER: north'; echo '77_1|RUNNING|node9';; esac)");
  EXPECT_EQ(submit("", {"--device", "emulator"}).out, "job 77: 2500 cases as 2 tasks\n");
  EXPECT_THAT(warpsweep({"status", "run"}).out, HasSubstr("77_1  running  node9"));

  fake("squeue", "echo 'Unable to contact slurm controller' >&2; exit 1");
  EXPECT_THAT(warpsweep({"status", "run"}).out, HasSubstr("its tasks are not known"));
  EXPECT_THAT(warpsweep({"submit", "run"}).err, HasSubstr("Unable to contact"));
}

TEST_F(Submit, ATaskThatNeverFinishesACaseStopsRequeuingItself) {
  fake("sbatch", "echo 77");
  fake("scontrol", "[ \"$1\" = requeue ] && echo \"$2\" >> requeued; exit 0");
  submit("", {"--device", "emulator"});
  variables.insert({{"SLURM_ARRAY_JOB_ID", "77"}, {"SLURM_ARRAY_TASK_ID", "2"}});
  // The plan is a pipe, so each start waits there until it has had its warning.
  const std::filesystem::path plan = scratch.path() / "run/plan.json";
  const std::string manifest = read_file(plan);
  remove(plan);
  mkfifo(plan.c_str(), 0600);
  std::vector<int> statuses;
  for (int i = 0; i < 3; ++i) {
    const pid_t task = start({"task", "run", "1"});
    std::ofstream pipe(plan);
    kill(task, SIGUSR1);
    pipe << manifest;
    pipe.close();
    statuses.push_back(finish(task).status);
  }
  EXPECT_THAT(statuses, ElementsAre(128 + SIGUSR1, 128 + SIGUSR1, 2));
  EXPECT_EQ(read_file(scratch.path() / "requeued"), "77_2\n77_2\n");
}

TEST_F(Submit, ThirtyTwoWritersWithOneKilledInMidLineMergeToEveryWholeRecordOnce) {
  warpsweep({"check", spec("benchmark: faults\nsweep: {variant: good, n: {from: 1, to: 320}}"), "--out", "run",
             "--device", "emulator"});
  std::vector<pid_t> writers;
  for (int shard = 0; shard < 32; ++shard) {
    // A limit on the size of its files cuts a write short, and then kills the writer.
    if (shard == 31) largest_file = 3000;
    writers.push_back(start({"run", "run", "--shard", std::to_string(shard) + "/32"}));
  }
  largest_file = 0;
  for (size_t i = 0; i < writers.size(); ++i) EXPECT_EQ(finish(writers[i]).status, i == 31 ? 128 + SIGXFSZ : 0);

  const Result report = warpsweep({"report", "run", "--format", "jsonl"});
  EXPECT_THAT(lines_of(report.err), ElementsAre(HasSubstr("is not a whole record")));
  const std::vector<std::string> merged = lines_of(report.out);
  EXPECT_GT(merged.size(), 310U);
  EXPECT_EQ(std::set(merged.begin(), merged.end()).size(), record_lines().size() - 1);
  EXPECT_EQ(merged.size(), record_lines().size() - 1);
  EXPECT_EQ(warpsweep({"run", "run"}).status, 0);
  EXPECT_EQ(records().size(), 320U);
}

}  // namespace
}  // namespace warpsweep::test
