// Reports as their readers meet them: in a spreadsheet, and in Google Benchmark's own tool.
#include <nlohmann/json.hpp>

#include "support/program.hpp"
#include "system/program.hpp"

namespace warpsweep::test {
namespace {

const std::string hostile = "</script><img src=x onerror=document.body.dataset.hacked=1><b>";

class Reports : public ProgramTest {
 protected:
  std::string example = installed("share/warpsweep/examples/transpose");
};

TEST_F(Reports, AFormulaOrMarkupInANameOrMessageStaysTextInTheCsv) {
  Record record = timed_record("=1+1", 1);
  record.outcome = {.status = Status::failed, .message = "=1+1," + hostile};
  store_run(scratch.path() / "run", {record});
  EXPECT_THAT(warpsweep({"report", "run", "--format", "csv"}).out,
              AllOf(HasSubstr(",'=1+1,"), HasSubstr("\"'=1+1," + hostile + "\""), Not(HasSubstr(",=1"))));
}

TEST_F(Reports, CompareCatchesTheSlowedExampleAndOnlyThat) {
  EXPECT_EQ(warpsweep({"compare", example, example}).status, 0);
  const Result slowed = warpsweep({"compare", example, example + "-slowed"});
  EXPECT_EQ(slowed.status, 1);
  EXPECT_THAT(slowed.out, AllOf(HasSubstr("tuned"), HasSubstr("1 slower, 16 unchanged")));
  EXPECT_EQ(warpsweep({"compare", example, example + "-slowed", "--threshold", "15%"}).status, 0);
  EXPECT_THAT(warpsweep({"compare", example, example, "--threshold", "3"}).err, HasSubstr("write a percentage"));
}

TEST_F(Reports, GoogleBenchmarksOwnToolReadsTheExport) {
  const std::string tool = "/usr/share/benchmark/compare.py";
  if (!std::filesystem::exists(tool) || !run_program({"/usr/bin/python3", "-c", "import scipy"}).succeeded)
    GTEST_SKIP() << "this test needs libbenchmark-tools and python3-scipy";
  const auto exported = [&](const std::string& run, const std::string& file) {
    return scratch.write(file, warpsweep({"report", run, "--format", "gbench"}).out).string();
  };
  const ProgramResult result = run_program({"/usr/bin/python3", tool, "--no-color", "benchmarks",
                                            exported(example, "old.json"), exported(example + "-slowed", "new.json")});
  EXPECT_TRUE(result.succeeded) << result.err;
  EXPECT_THAT(
      lines_of(result.out),
      AllOf(Contains(AllOf(StartsWith("transpose/dtype:f32/rows:10000/cols:10000/tuned_median"), HasSubstr("+0.11"))),
            Contains(HasSubstr("tuned_pvalue"))));
}

TEST_F(Reports, GoogleBenchmarksFormatHasAsManyRowsForEachCaseHoweverManySamplesItHas) {
  std::vector<Record> records{timed_record("few", 2), timed_record("many", 1)};
  records[0].outcome.samples = {1, 2, 3};
  records[1].outcome.samples.assign(100, 1);
  store_run(scratch.path() / "run", records);
  const auto exported = nlohmann::json::parse(warpsweep({"report", "run", "--format", "gbench"}).out);
  std::map<std::string, std::vector<double>> times;
  for (const auto& row : exported.at("benchmarks"))
    times[row.at("run_name")].push_back(row.value("real_time", 0.0) / 1e9);
  EXPECT_THAT(times["transpose/rows:64/few/block:32x8"], ElementsAre(1, 1, 1, 2, 2, 2, 3, 3, 3, 2));
  EXPECT_EQ(times["transpose/rows:64/many/block:32x8"], std::vector<double>(10, 1));
}

TEST_F(Reports, ARefusedReportLeavesAnEarlierFileAlone) {
  warpsweep({"run", spec("benchmark: twin_a\nmeasure: {counters: [dram__bytes_read.sum]}"), "--device", "emulator",
             "--counters", "--out", "run"});
  const std::filesystem::path file = scratch.write("out.json", "earlier");
  EXPECT_THAT(warpsweep({"report", "run", "--format", "gbench", "-o", file}).err, HasSubstr("holds only times"));
  EXPECT_EQ(read_file(file), "earlier");
  EXPECT_THAT(warpsweep({"check", spec("benchmark: twin_a\nmeasure: {counters: bytes}")}).err,
              HasSubstr("names such as dram__bytes_read.sum"));
}

}  // namespace
}  // namespace warpsweep::test
