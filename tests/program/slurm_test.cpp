// Sweeps on a real Slurm cluster of two nodes, which the tests start on loopback and share.
#include <csignal>
#include <set>
#include <sstream>

#include "model/text.hpp"
#include "support/landscape.hpp"
#include "support/program.hpp"
#include "system/program.hpp"

namespace warpsweep::test {
namespace {

constexpr size_t case_count = 1000;

class Slurm : public ProgramTest {
 protected:
  static ProgramResult local_slurm(const std::string& command) {
    return run_program({"bash", installed("share/warpsweep/tests/local-slurm"), command, cluster->path()});
  }
  static void SetUpTestSuite() {
    cluster.emplace();
    started = local_slurm("start");
  }
  static void TearDownTestSuite() {
    local_slurm("stop");
    cluster.reset();
  }

  void SetUp() override {
    for (const char* lack : {"must run as root", "is not installed", "must resolve to a loopback address"}) {
      if (started.err.find(lack) != std::string::npos) GTEST_SKIP() << started.err;
    }
    ASSERT_TRUE(started.succeeded) << started.err;
    const ProgramResult reset = local_slurm("reset");
    ASSERT_TRUE(reset.succeeded) << reset.err;
    variables["SLURM_CONF"] = cluster->path() / "slurm.conf";
  }

  // Runs `warpsweep submit`, which must say that it sent `what`, and notes the job's id.
  void submit(Words words, const std::string& what) {
    words.insert(words.begin(), "submit");
    submitted = warpsweep(words);
    job = submitted.out.substr(0, submitted.out.find(':')).erase(0, std::string_view("job ").size());
    ASSERT_EQ(submitted.out, "job " + job + ": " + what + "\n") << submitted.err;
  }

  std::string slurm(Words words) {
    words.insert(words.begin(), {"env", "SLURM_CONF=" + variables["SLURM_CONF"]});
    return run_program(words).out;
  }

  // Four tasks, two to a node, with some seconds of work each. Returns once all are at it.
  void submit_sweep(Words more = {}) {
    const std::string file = spec(
        "benchmark: faults\nsweep: {variant: slow, n: {from: 1, to: 200}, pause_ms: {from: 10, to: 14}}\nslurm: "
        "{cpus-per-task: 4}");
    more.insert(more.begin(), {file, "--out", "run", "--device", "emulator", "--shards", "4"});
    ASSERT_NO_FATAL_FAILURE(submit(more, "1000 cases as 4 tasks"));
    ASSERT_TRUE(soon([&] { return record_files() == 4; }));
  }
  long record_files() { return std::distance(std::filesystem::directory_iterator(scratch.path() / "run/records"), {}); }
  std::string log_of(int task) { return read_file(scratch.path() / ("run/slurm/1/" + std::to_string(task) + ".log")); }
  void wait_for_the_queue() {
    ASSERT_TRUE(soon([&] { return slurm({"squeue", "-h"}).empty(); }));
  }

  void expect_one_line_a_case() {
    wait_for_the_queue();
    EXPECT_EQ(record_lines().size(), case_count);
    const Result status = warpsweep({"status", "run"});
    EXPECT_EQ(status.status, 0);
    EXPECT_THAT(status.out, AllOf(HasSubstr("1000 cases: 1000 ok"), HasSubstr("no task is live")));
  }
  void resubmit(const std::string& shards) {
    wait_for_the_queue();
    const size_t missing = case_count - record_lines().size();
    EXPECT_GT(missing, 0U);
    EXPECT_THAT(warpsweep({"status", "run"}).out, AllOf(HasSubstr(std::to_string(missing) + " missing"),
                                                        HasSubstr("warpsweep submit run --device emulator")));
    EXPECT_THAT(warpsweep({"submit", "run", "--shards", shards}).out,
                HasSubstr(std::to_string(missing) + " cases as " + shards + " task"));
  }

  static inline std::optional<TemporaryFolder> cluster;
  static inline ProgramResult started;
  Result submitted;
  std::string job;
};

TEST_F(Slurm, AWarnedTaskRequeuesItselfAndNoOther) {
  submit_sweep();
  slurm({"scancel", "--batch", "--signal=USR1", job + "_3"});
  expect_one_line_a_case();
  EXPECT_THAT(lines_of(log_of(3)), AllOf(Contains(HasSubstr("back to the queue")),
                                         Contains(HasSubstr("task " + job + "_3 starts")).Times(2)));
  EXPECT_THAT(lines_of(log_of(0)), Contains(HasSubstr(" starts ")).Times(1));
  std::set<std::string> jobs;
  for (const Record& record : records()) jobs.insert(record.job);
  EXPECT_THAT(jobs, ElementsAre(job + "_0", job + "_1", job + "_2", job + "_3"));
}

TEST_F(Slurm, APreemptedTaskGoesOnWhereItStopped) {
  submit_sweep();
  slurm({"sbatch", "--partition=urgent", "--nodes=2", "--exclusive", "--output=/dev/null", "--wrap=true"});
  expect_one_line_a_case();
  EXPECT_THAT(lines_of(log_of(0)), Contains(HasSubstr(" starts ")).Times(2));
}

TEST_F(Slurm, ALiveRunIsRefusedAndACancelledOneResumesWithOtherShards) {
  submit_sweep();
  EXPECT_THAT(warpsweep({"status", "run"}).out,
              AllOf(HasSubstr("4 running"), HasSubstr(" n1\n"), HasSubstr(" n2\n"), HasSubstr("run/slurm/1/TASK.log")));
  for (const char* command : {"submit", "run"})
    EXPECT_THAT(warpsweep({command, "run"}).err, HasSubstr("stop it with `scancel " + job + "`"));
  slurm({"scancel", job});
  resubmit("7");
  expect_one_line_a_case();
}

TEST_F(Slurm, ASearchThatIsWarnedCancelledAndSubmittedAgainEndsWithJustItsBudget) {
  const std::string file = spec(landscape_search("cases: 150", "n: [1, 2], pause_ms: 60, where: x <= 80"));
  submit({file, "--out", "run", "--device", "emulator", "--shards", "3"}, "a search of up to 300 cases as 3 tasks");
  ASSERT_TRUE(soon([&] { return record_files() == 3 && record_lines().size() > 20; }));
  slurm({"scancel", "--batch", "--signal=USR1", job + "_2"});
  ASSERT_TRUE(
      soon([&] { return log_of(2).find("back to the queue") != std::string::npos && record_lines().size() > 70; }));
  slurm({"scancel", job});
  wait_for_the_queue();
  ASSERT_LT(record_lines().size(), 300U);
  EXPECT_THAT(warpsweep({"status", "run"}).out, HasSubstr("To go on with the search: warpsweep submit run"));
  EXPECT_EQ(warpsweep({"submit", "run", "--shards", "4"}).status, 0);
  wait_for_the_queue();
  EXPECT_EQ(record_lines().size(), 300U);
  EXPECT_THAT(warpsweep({"status", "run"}).out, HasSubstr("300 cases: 300 ok"));

  warpsweep({"submit", "run", "--set", "search.cases=155"});
  wait_for_the_queue();
  EXPECT_EQ(record_lines().size(), 310U);
  EXPECT_EQ(records().size(), 310U);
}

TEST_F(Slurm, ATaskThatMayNotRequeueStopsAndSaysWhatToDo) {
  submit_sweep({"--", "--no-requeue"});
  slurm({"scancel", "--batch", "--signal=USR1", job + "_2"});
  wait_for_the_queue();
  EXPECT_THAT(log_of(2), HasSubstr("cannot requeue itself"));
  resubmit("1");
}

TEST_F(Slurm, AKilledTaskLeavesItsCasesMissing) {
  submit_sweep();
  slurm({"scancel", "--full", "--signal=KILL", job + "_1"});
  resubmit("2");
  expect_one_line_a_case();
}

TEST_F(Slurm, ATaskThatOutlivesItsNodeMakesDoublesWhichMerge) {
  submit_sweep();
  // To Slurm the node is dead, while its tasks are only stopped.
  std::vector<pid_t> stopped;
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    std::ostringstream text;
    text << std::ifstream(process.path() / "environ").rdbuf();
    const auto has = [&](const std::string& variable) { return text.str().find(variable + '\0') != std::string::npos; };
    if (has("SLURM_CONF=" + variables["SLURM_CONF"]) && has("SLURMD_NODENAME=n1"))
      stopped.push_back(std::stoi(process.path().filename()));
  }
  for (const pid_t process : stopped) kill(process, SIGSTOP);
  kill(std::stoi(read_file(cluster->path() / "pid/n1")), SIGKILL);
  slurm({"scontrol", "update", "NodeName=n1", "State=DOWN", "Reason=test"});
  EXPECT_TRUE(soon([&] { return record_lines().size() >= case_count; }));
  for (const pid_t process : stopped) kill(process, SIGCONT);
  EXPECT_TRUE(soon([&] { return record_lines().size() > case_count + 10; }));
  EXPECT_THAT(warpsweep({"status", "run"}).out, HasSubstr("1000 cases: 1000 ok"));
}

TEST_F(Slurm, WhatRunsIsWhatWasSubmittedWhateverTheFolderIsCalledOrTheShardsAskedFor) {
  const std::string folder = "a b'c\"$x%j";
  scratch.write("mine/twin.emu.so", read_file(test_plugin("test-plugins/faults.emu.so")));
  scratch.write("mine.yaml", "benchmark: faults\nplugins: mine\nsweep: {variant: good, n: {from: 1, to: 40}}");
  variables["SLURM_ARRAY_TASK_ID"] = "99";
  submit({"mine.yaml", "--out", folder, "--device", "emulator", "--shards", "40", "--", "--hold"},
         "40 cases as 16 tasks");
  EXPECT_THAT(submitted.err, HasSubstr("allows 16 tasks"));
  scratch.write("mine/twin.emu.so", "being rebuilt");
  scratch.write("mine.yaml", "benchmark: transpose");
  slurm({"scontrol", "release", job});
  wait_for_the_queue();
  EXPECT_THAT(warpsweep({"status", folder}).out, HasSubstr("40 cases: 40 ok"));
  EXPECT_THAT(read_file(scratch.path() / folder / "slurm/1/15.log"), HasSubstr("task " + job + "_15"));
}

TEST_F(Slurm, ABadPartitionLeavesNothingHalfSubmitted) {
  const std::string file = spec("benchmark: faults\nsweep: {variant: [good, throws]}");
  const Words bad{"--device", "emulator", "--", "-p", "nowhere"};
  const auto submit_badly = [&](Words words) {
    words.insert(words.end(), bad.begin(), bad.end());
    const Result result = warpsweep(words);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, AllOf(HasSubstr("invalid partition"), HasSubstr("Nothing was submitted")));
  };
  submit_badly({"submit", file, "--out", "run"});
  EXPECT_FALSE(exists(scratch.path() / "run"));

  warpsweep({"run", file, "--out", "run", "--device", "emulator"});
  submit_badly({"submit", "run", "--retry", "failed"});
  EXPECT_FALSE(exists(scratch.path() / "run/slurm"));
  EXPECT_THAT(warpsweep({"submit", "run", "--retry", "failed"}).out, HasSubstr("1 case as 1 task"));
  wait_for_the_queue();
  EXPECT_EQ(records().at(1).attempt, 2);
}

TEST_F(Slurm, ANodeWhoseGpuCannotStartFailsItsTaskAndLeavesItsCasesMissing) {
  submit({spec("benchmark: faults\nsweep: {variant: good}"), "--out", "run", "--device", "99"}, "1 case as 1 task");
  wait_for_the_queue();
  EXPECT_THAT(slurm({"scontrol", "show", "job", job}), AllOf(HasSubstr("JobState=FAILED"), HasSubstr("gres:gpu:1")));
  EXPECT_THAT(log_of(0), HasSubstr("GPU"));
  EXPECT_THAT(warpsweep({"status", "run"}).out, HasSubstr("1 case: 1 missing"));
}

}  // namespace
}  // namespace warpsweep::test
