#include "support/program.hpp"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "model/json.hpp"
#include "system/files.hpp"
#include "system/host.hpp"

namespace warpsweep::test {
namespace {

std::string output_file(pid_t process, const char* stream) { return "." + std::to_string(process) + stream; }

}  // namespace

std::filesystem::path ProgramTest::installed(const std::string& path) { return program_folder().parent_path() / path; }

std::string ProgramTest::test_plugin(const std::string& name) { return installed("lib/warpsweep/" + name); }

pid_t ProgramTest::start(const Words& arguments) {
  std::string program = installed("bin/warpsweep");
  Words words = arguments;
  std::vector<char*> argv{program.data()};
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  const pid_t process = fork();
  if (process != 0) return process;

  current_path(scratch.path());
  setpgid(0, 0);
  const rlimit size{largest_file, largest_file};
  if (largest_file > 0) setrlimit(RLIMIT_FSIZE, &size);
  const rlimit memory{most_memory, most_memory};
  if (most_memory > 0) setrlimit(RLIMIT_AS, &memory);
  if (obeys_permissions) prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
  std::signal(SIGINT, SIG_DFL);
  unsetenv("WARPSWEEP_PLUGIN_PATH");
  unsetenv("SLURM_JOB_ID");
  setenv("WARPSWEEP_CACHE_DIR", (scratch.path() / ".cache").c_str(), 1);
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  for (const auto& [stream, suffix] : {std::pair{STDOUT_FILENO, ".out"}, {STDERR_FILENO, ".err"}}) {
    if (const int file = creat(output_file(getpid(), suffix).c_str(), 0600); file >= 0) dup2(file, stream);
  }
  execv(program.c_str(), argv.data());
  _exit(127);
}

std::string ProgramTest::printed_so_far(pid_t process) {
  const std::filesystem::path file = scratch.path() / output_file(process, ".err");
  return exists(file) ? read_file(file) : "";
}

Result ProgramTest::finish(pid_t process) {
  int status = 0;
  waitpid(process, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(scratch.path() / output_file(process, ".out")),
          read_file(scratch.path() / output_file(process, ".err"))};
}

void ProgramTest::expect_refusal(const Words& arguments, const std::string& message) {
  const Result result = warpsweep(arguments);
  EXPECT_EQ(result.status, 2) << result.err;
  EXPECT_THAT(result.err, HasSubstr(message));
  EXPECT_EQ(result.out, "");
}

std::string ProgramTest::spec(const std::string& text) {
  scratch.write("spec.yaml", text + "\nplugins: '" + test_plugin("test-plugins") + "'\n");
  return "spec.yaml";
}

std::vector<Record> ProgramTest::records(const std::string& run) {
  const Result exported = warpsweep({"report", run, "--format", "jsonl"});
  std::vector<Record> all;
  for (const std::string& line : lines_of(exported.out)) all.push_back(from_json_text<Record>(line));
  // Status 1 only says that some case is faulty.
  if (exported.status > 1 || all.empty()) throw std::runtime_error("`" + run + "` gives no records: " + exported.err);
  return all;
}

std::vector<std::string> ProgramTest::record_lines(const std::string& run) {
  std::vector<std::string> lines;
  std::error_code not_there_yet;
  for (const auto& file : std::filesystem::directory_iterator(scratch.path() / run / "records", not_there_yet))
    std::ranges::move(lines_of(read_file(file)), std::back_inserter(lines));
  return lines;
}

void DeviceTest::SetUp() {
  if (GetParam() != "0") return;
  static const Result probe = warpsweep(
      {"run", spec("benchmark: transpose\nsweep: {variant: memcpy, rows: 1}"), "--device", "0", "--out", "probe"});
  if (probe.err.find("no GPU can be used") == std::string::npos) return;
  if (!environment("WARPSWEEP_REQUIRE_GPU").empty()) FAIL() << probe.err;
  GTEST_SKIP() << "this test needs a GPU";
}

Result DeviceTest::run(const std::string& spec_text, const Words& more) {
  Words arguments{"run", spec(spec_text), "--out", "run", "--device", GetParam()};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return warpsweep(arguments);
}

void DeviceTest::expect_right(const std::string& spec_text, const Words& reasons) {
  const Result result = run(spec_text + "\nmeasure: {precision: 50%}");
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  for (const Record& record : records()) {
    const auto is_given = [&](const std::string& reason) {
      return record.outcome.message.find(reason) != std::string::npos;
    };
    const bool excused = record.outcome.status == Status::skipped &&
                         (record.outcome.cause == EndCause::gpu_only || std::ranges::any_of(reasons, is_given));
    EXPECT_TRUE(record.outcome.verified || excused) << full_label(record.which) << ": " << record.outcome.message;
  }
}

std::vector<std::string> DeviceTest::statuses() {
  std::vector<std::string> all;
  for (const Record& record : records())
    all.push_back(record.which.variant + " " + std::string(to_text(record.outcome.status)));
  return all;
}

std::string device_name(const ::testing::TestParamInfo<std::string>& info) {
  return info.param == "0" ? "Gpu" : "Emulator";
}

}  // namespace warpsweep::test
