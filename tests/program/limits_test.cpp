// Running out of something: the spec's limits, the disk, and the right to write.
#include <csignal>

#include "support/program.hpp"

namespace warpsweep::test {
namespace {

namespace fs = std::filesystem;

using Limits = ProgramTest;

std::string repeated(const std::string& piece, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text += piece;
  return text;
}

TEST_F(Limits, ASpecPastOneIsRefusedWithinAGigabyte) {
  most_memory = 1'000'000'000;
  const std::string square = "sweep: {variant: padded, rows: {from: 1, to: 3000}, cols: {from: 1, to: 3000}}";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {repeated("# padding\n", 110'000), "at most 1 MiB"},
           {"name: " + std::string(1'000'000, '['), "at most 32 levels"},
           {"name: [" + repeated("1,", 400'000) + "]", "at most 100000 nodes"},
           {"name: " + repeated("&a [", 29) + repeated("1,", 99'000) + repeated("]", 29) + "\nwhere: *a",
            "at most 100000 nodes"},
           {"where: " + repeated("1 + ", 300) + "1 > 0", "at most 1000 characters"},
           {"sweep: {rows: {from: 1, to: 1000}, cols: {from: 1, to: 1001}}", "2 million cases"},
           {"sweep: {rows: {from: 1, to: 1e6}, cols: {from: 1, to: 1e6}}\nwhere: rows * cols == 7",
            "would take too long"},
           {"sweep: {variant: [" + repeated("padded,", 90'000) + "], rows: {from: 1, to: 100}}", "2 million cases"},
           {square, "2 million cases"},
           {square + "\nwhere: (rows + cols) % 4 == 0", "2 million cases"}}) {
    expect_refusal({"check", spec("benchmark: transpose\n" + text)}, message);
  }
  EXPECT_THAT(warpsweep({"check", spec("benchmark: transpose\n" + square + "\nwhere: rows == cols")}).out,
              HasSubstr("3000 cases"));
}

class Disk : public ProgramTest {
 protected:
  void SetUp() override {
    std::signal(SIGXFSZ, SIG_IGN);  // So that a write past the limit fails, as on a full disk.
    warpsweep({"check", spec("benchmark: faults\nsweep: {variant: good, n: {from: 1, to: 12}}"), "--device", "emulator",
               "--out", "run"});
    warpsweep({"run", "run", "--shard", "0/4"});
    earlier = record_lines();
    ASSERT_EQ(earlier.size(), 3U);
  }
  void TearDown() override { std::signal(SIGXFSZ, SIG_DFL); }

  void expect_resume_to_complete() {
    EXPECT_THAT(record_lines(), ::testing::IsSupersetOf(earlier));
    EXPECT_THAT(warpsweep({"run", "run"}).out, HasSubstr("12 cases: 12 ok"));
  }

  std::vector<std::string> earlier;
};

TEST_F(Disk, WhenItFillsTheRunStopsKeepsItsRecordsAndCanGoOn) {
  largest_file = 5 * earlier.front().size() / 2;
  expect_refusal({"run", "run"},
                 "File too large\nThe finished cases are kept. Once that is mended, go on with `warpsweep run run`.");
  expect_refusal({"run", "spec.yaml", "--device", "emulator", "--out", "new"}, "cannot write new/");
  EXPECT_FALSE(exists(scratch.path() / "new"));
  largest_file = 0;
  EXPECT_EQ(records().size(), 5U);
  expect_resume_to_complete();
  EXPECT_EQ(record_lines().size(), 12U + 1);  // One of them torn.
}

TEST_F(Disk, AReadOnlyRunCanBeReadAndIsNamedWhenItWouldBeWritten) {
  obeys_permissions = true;
  const auto allow = [&](fs::perm_options change) {
    for (const char* folder : {"run", "run/records"})
      permissions(scratch.path() / folder, fs::perms::owner_write, change);
  };
  allow(fs::perm_options::remove);
  expect_refusal({"run", "run"}, "cannot create run/records/");
  expect_refusal({"run", "spec.yaml", "--device", "emulator", "--out", "run/new"}, "run/new: Permission denied");
  expect_refusal({"report", "run", "-o", "run/report.csv"}, "cannot write run/report.csv: Permission denied");
  expect_refusal({"new", "run/mine"}, "run/mine: Permission denied");
  EXPECT_EQ(records().size(), 3U);
  allow(fs::perm_options::add);
  expect_resume_to_complete();
}

}  // namespace
}  // namespace warpsweep::test
