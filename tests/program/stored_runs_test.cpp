// The runs that released versions stored open whole. These tests need no CUDA.
#include <nlohmann/json.hpp>

#include "support/program.hpp"

namespace warpsweep::test {
namespace {

class StoredRuns : public ProgramTest {
 protected:
  // Its records must have all that they had in the export beside it.
  void expect_whole(const std::string& run) {
    const Words then = lines_of(read_file(frozen(run + ".jsonl")));
    const Result exported = warpsweep({"report", frozen(run), "--format", "jsonl"});
    const Words now = lines_of(exported.out);
    EXPECT_EQ(exported.err, "");
    ASSERT_EQ(now.size(), then.size());
    for (size_t i = 0; i < now.size(); ++i) {
      for (const auto& change : nlohmann::json::diff(nlohmann::json::parse(then[i]), nlohmann::json::parse(now[i])))
        EXPECT_EQ(change.at("op"), "add") << change;
    }
  }
};

TEST_F(StoredRuns, SweepsOpenWhole) {
  variables["PATH"] = scratch.path();  // No real Slurm is to be asked about their job.
  for (const std::string name : {"0.1/gpu-run", "0.1/emulator-run", "0.2/gpu-run", "0.3/gpu-run"}) {
    const std::string folder = frozen(name);
    expect_whole(name);
    // Each holds a wrong case.
    for (const char* format : {"table", "html", "csv", name.ends_with("gpu-run") ? "gbench" : "jsonl"})
      EXPECT_EQ(warpsweep({"report", folder, "--format", format, "--all", "-o", "report"}).status, 1) << format;
    EXPECT_THAT(warpsweep({"report", folder}).out, HasSubstr("1 holds"));
    EXPECT_THAT(warpsweep({"status", folder}).out, HasSubstr("1 wrong"));
    EXPECT_EQ(warpsweep({"compare", folder, folder, "--threshold", "1%"}).status, 0);
  }
  EXPECT_THAT(warpsweep({"status", frozen("0.1/emulator-run")}).out, HasSubstr("Job 1: "));
  EXPECT_EQ(records(frozen("0.1/emulator-run")).at(3).outcome.cause, EndCause::gpu_only);
  EXPECT_THAT(warpsweep({"report", frozen("0.2/gpu-run")}).out, HasSubstr("after a playoff of 2"));
  EXPECT_THAT(warpsweep({"explain", frozen("0.2/gpu-run")}).out, AllOf(HasSubstr("Bound by"), HasSubstr("scale.cu:")));
}

TEST_F(StoredRuns, ARunFromBeforeAuditsStillRanksAndSaysThatItIsNotAudited) {
  const std::string run = frozen("0.2/gpu-run");
  EXPECT_THAT(warpsweep({"report", run}).out, HasSubstr("; not audited"));
  EXPECT_THAT(warpsweep({"best", run}).out, HasSubstr("the winner is not audited"));
  EXPECT_THAT(warpsweep({"best", run, "--format", "json"}).out, HasSubstr("\"audited\": false"));
}

TEST_F(StoredRuns, AuditsPythonVariantsAndCapturesOpenWhole) {
  EXPECT_THAT(warpsweep({"report", frozen("0.3/gpu-run")}).out,
              AllOf(HasSubstr("the speed of torch"), HasSubstr("; audited"),
                    HasSubstr("racy block=64: the audit's `schedules` pass")));
  EXPECT_THAT(warpsweep({"best", frozen("0.3/gpu-run"), "--format", "json"}).out, HasSubstr("\"audited\": true"));
  expect_whole("0.3/capture-run");
  EXPECT_THAT(warpsweep({"status", frozen("0.3/capture-run")}).out, HasSubstr("2 ok"));
}

TEST_F(StoredRuns, SearchesOpenWhole) {
  expect_whole("0.2/gpu-search");
  expect_whole("0.2/emulator-search");
  EXPECT_THAT(warpsweep({"report", frozen("0.2/gpu-search")}).out, HasSubstr("a search tried 4 of 16 legal cases"));
}

}  // namespace
}  // namespace warpsweep::test
