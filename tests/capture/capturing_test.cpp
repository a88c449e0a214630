// `warpsweep capture`, on whole programs.
#include <csignal>

#include "capture/programs.hpp"
#include "model/text.hpp"
#include "support/program.hpp"
#include "system/host.hpp"

namespace warpsweep::test {
namespace {

class Capturing : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    WARPSWEEP_NEED_NVCC();
  }

  void build(const std::string& name, const std::string& code, const std::string& library = "-lm") {
    const ProgramResult built =
        run_program({"nvcc", "-arch=native", scratch.write(name + ".cu", code), "-o", scratch.path() / name, library});
    ASSERT_TRUE(built.succeeded) << built.err;
  }

  Result capture(const std::string& kernel, const Words& program, Words options = {}) {
    remove_all(scratch.path() / "cap");
    options.insert(options.begin(), {"capture", "--kernel", kernel, "--out", "cap"});
    options.emplace_back("--");
    options.insert(options.end(), program.begin(), program.end());
    return warpsweep(options);
  }

  Words replayed(Words more = {}) {
    remove_all(scratch.path() / "run");
    more.insert(more.begin(),
                {"run", "cap/spec.yaml", "--out", "run", "--device", GetParam(), "--set", "measure.precision=50%"});
    warpsweep(more);
    return statuses();
  }

  // Returns the spec. The program must print what it prints alone.
  std::string expect_captured(const std::string& kernel, const std::string& habit, const Words& options = {}) {
    const Result result = capture(kernel, {"./habits", habit}, options);
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(result.out, run_program({scratch.path() / "habits", habit}).out);
    EXPECT_THAT(replayed(), Each(::testing::EndsWith(" ok")));
    return read_file(scratch.path() / "cap/spec.yaml");
  }

  void expect_refused(const Result& result, const std::string& why) {
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr(why));
    expect_no_capture();
  }

  void expect_no_capture() {
    for (const char* folder : {"cap", ".cap.unfinished"}) EXPECT_FALSE(exists(scratch.path() / folder));
  }

  void edit(const std::string& file, const std::string& from, const std::string& to) {
    std::string code = read_file(scratch.path() / file);
    scratch.write(file, code.replace(code.find(from), from.size(), to));
  }
};
WARPSWEEP_ON_A_GPU(Capturing);
using CapturingWithNoGpu = Capturing;
WARPSWEEP_ON_THE_EMULATOR(CapturingWithNoGpu);

TEST_P(Capturing, AKernelWithStructsIsListedSweptEditedAndExplained) {
  build("particles", read_file(installed("share/warpsweep/examples/capture/particles.cu")));
  const Words program{"./particles", "100000"};
  const std::string printed = run_program({scratch.path() / "particles", "100000"}).out;
  const Result listed = warpsweep({"capture", "--", program[0], program[1]});
  EXPECT_EQ(listed.out, printed);
  EXPECT_THAT(listed.err, ::testing::ContainsRegex("20 +3125 +32 +1 +[0-9a-f]{6} +advance\n.*count_high"));

  EXPECT_EQ(capture("advance", program, {"--launch", "7"}).out, printed);
  EXPECT_THAT(replayed({"--set", "block=[32, 256, 1024]"}), ElementsAre("program ok", "program ok", "program ok"));
  EXPECT_THAT(warpsweep({"explain", "run", "best"}).out, HasSubstr("Bound by"));

  ASSERT_EQ(capture("advance", program, {"--source", "particles.cu"}).status, 0);
  EXPECT_THAT(replayed(), ElementsAre("program ok", "rebuilt ok"));
  edit("cap/source/particles.cu", "below + 1]", "below]");
  EXPECT_THAT(replayed(), ElementsAre("program ok", "rebuilt wrong"));

  // The capture is kept, for its flags to be mended.
  const Result other_build = capture("advance", program, {"--source", "particles.cu", "--flag=-DSUBSTEPS=2"});
  EXPECT_EQ(other_build.status, 1);
  EXPECT_THAT(other_build.err, HasSubstr("a build of the source does not"));
  EXPECT_THAT(replayed(), ElementsAre("program ok", "rebuilt wrong"));
}

TEST_P(Capturing, WhatRealLaunchesHaveIsTakenAndTheRestIsRefusedByName) {
  build("habits", habits_program, "-lcuda");
  EXPECT_THAT(expect_captured("descend", "tree"), HasSubstr("pointers: true"));
  EXPECT_THAT(expect_captured("add_rows", "rows"), HasSubstr("pointers: true"));
  EXPECT_THAT(expect_captured("tiles", "map"), AllOf(HasSubstr("box: [128, 128]"), HasSubstr("shared: 65536")));
  EXPECT_THAT(expect_captured("stencil", "atomics", {"--source", "habits.cu"}),
              AllOf(HasSubstr("fill: 2071690107, unordered: true"), HasSubstr("symbol: weights"),
                    HasSubstr("symbol: total"), HasSubstr("middle + 1")));
  EXPECT_THAT(expect_captured("rotate", "cooperative"), HasSubstr("cooperative: true"));
  EXPECT_THAT(expect_captured("twice<float>", "arena", {"--launch", "2"}),
              AllOf(HasSubstr("{output: out1.after.npy}  # 262144 x f32"),
                    HasSubstr("{input: in1.npy}  # 262144 x f32"), HasSubstr("threads: 262144")));

  expect_refused(capture("twice", {"./habits", "arena"}), "twice<int>");
  expect_refused(capture("thrice", {"./habits", "arena"}), "twice<float>");
  expect_refused(capture("twice<float>", {"./habits", "arena"}, {"--launch", "4"}), "more than 3 times");
  expect_refused(capture("twice", {"./habits", "graph"}), "inside a CUDA graph");
  expect_refused(capture("twice", {"./habits", "pinned"}), "argument 1 points to the host's memory");
  expect_refused(capture("sample", {"./habits", "texture"}), "textures");
  EXPECT_EQ(capture("descend", {"./habits", "tree", "7"}).status, 7);
  EXPECT_TRUE(exists(scratch.path() / "cap/spec.yaml"));

  // A limit on a file's size stands in for a full disk. It leaves room for the memory that the two processes share.
  build("particles", read_file(installed("share/warpsweep/examples/capture/particles.cu")));
  largest_file = 17 << 20;
  const Result full = capture("advance", {"./particles", "5000000"});
  EXPECT_THAT(full.out, HasSubstr("of 5000000 particles"));
  expect_refused(full, "File too large");
  largest_file = 0;

  // Ctrl-C only ends the program, and any other signal ends the capture too.
  for (const int signal : {SIGTERM, SIGINT}) {
    const pid_t process = start({"capture", "--kernel", "twice", "--out", "cap", "--", "./habits", "endless"});
    ASSERT_TRUE(soon([&] { return printed_so_far(process).find("took the launch") != std::string::npos; }));
    kill(process, signal);
    EXPECT_EQ(finish(process).status, 128 + signal);
    EXPECT_EQ(exists(scratch.path() / "cap"), signal == SIGINT);
    EXPECT_FALSE(exists(scratch.path() / ".cap.unfinished"));
  }
  EXPECT_THAT(replayed(), ElementsAre("program ok"));
}

TEST_P(Capturing, AProgramThatFillsTheGpuIsExaminedAfterItEnds) {
  build("habits", habits_program, "-lcuda");
  EXPECT_THAT(expect_captured("twice", "full"), HasSubstr("out1: {output: "));
  EXPECT_FALSE(exists(scratch.path() / "cap/memory"));
}

TEST_P(Capturing, PyTorchsAndTritonsKernelsComeOutOfALargeBlock) {
  const std::string python = environment("WARPSWEEP_PYTHON").empty() ? "python3" : environment("WARPSWEEP_PYTHON");
  if (!run_program({python, "-c", "import torch, triton"}).succeeded)
    GTEST_SKIP() << "this test needs PyTorch and Triton";
  scratch.write("model.py", python_program);
  for (const auto& [kernel, launch, shape] :
       {std::array{"softmax_warp_forward", "1", "block: 32x4"}, {"scaled_add", "2", "grid: 977"}}) {
    const Result result = capture(kernel, {python, "model.py"}, {"--launch", launch});
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(read_file(scratch.path() / "cap/spec.yaml"),
                AllOf(HasSubstr("out1.after.safetensors}  # 1000000 x bf16"), HasSubstr(shape)));
    EXPECT_LT(file_size(scratch.path() / "cap/in1.safetensors"), 2'010'000);
    EXPECT_THAT(replayed(), ElementsAre("program ok"));
  }
}

TEST_P(CapturingWithNoGpu, AStoredCaptureReplaysAndAnEditWithABugIsWrong) {
  copy(installed("share/warpsweep/tests/data/capture"), scratch.path() / "cap",
       std::filesystem::copy_options::recursive);
  EXPECT_THAT(replayed({"--set", "block=[32, 128]"}),
              ElementsAre("program skipped", "program skipped", "rebuilt ok", "rebuilt ok"));
  edit("cap/source/chain.cu", "node != nullptr", "node->next != nullptr");
  EXPECT_THAT(replayed(), ElementsAre("program skipped", "rebuilt wrong"));
}

TEST_P(CapturingWithNoGpu, TheProgramsOutputAndStatusPassThroughAndNoHalfCaptureStays) {
  const Result failing = capture("k", {"sh", "-c", "echo \"$0\"; exit 5", "a; b"});
  EXPECT_EQ(failing.status, 5);
  EXPECT_EQ(failing.out, "a; b\n");
  expect_refused(capture("k", {"true"}), "did not start CUDA's driver");

  const Words waiting{"capture", "--kernel", "k", "--out", "cap", "--", "sh", "-c", "touch started; exec sleep 60"};
  for (const int signal : {SIGKILL, SIGTERM}) {
    remove(scratch.path() / "started");
    const pid_t process = start(waiting);
    ASSERT_TRUE(soon([&] { return exists(scratch.path() / "started"); }));
    expect_refusal(waiting, "another process is making cap");
    kill(signal == SIGKILL ? -process : process, signal);
    EXPECT_EQ(finish(process).status, 128 + signal);
    EXPECT_FALSE(exists(scratch.path() / "cap"));
  }
  expect_no_capture();
}

TEST_P(CapturingWithNoGpu, BadOptionsAreRefusedBeforeTheProgramStarts) {
  scratch.write("full/kept", "");
  const auto expect_refused_with = [&](Words options, const std::string& why) {
    options.insert(options.begin(), "capture");
    options.insert(options.end(), {"--", "echo", "started"});
    expect_refusal(options, why);
  };
  expect_refusal({"capture"}, "name the program after `--`");
  expect_refusal({"capture", "./app"}, "[-- PROGRAM ARGS]");
  expect_refusal({"capture", "--", "./absent"}, "cannot run ./absent");
  expect_refused_with({"--out", "cap"}, "--out needs --kernel");
  expect_refused_with({"--kernel", "k"}, "--kernel needs --out");
  expect_refused_with({"--kernel", "k", "--out", "full"}, "full is in the way");
  expect_refused_with({"--kernel", "k", "--out", "cap", "--launch", "0"}, "from 1");
  expect_refused_with({"--kernel", "k", "--out", "cap", "--source", "absent.cu"}, "no such file");
  expect_no_capture();
}

}  // namespace
}  // namespace warpsweep::test
