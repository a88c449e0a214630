// Reports as their readers meet them: in a browser, a spreadsheet, and Google Benchmark's own tool.
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "model/text.hpp"
#include "store/records.hpp"
#include "support/landscape.hpp"
#include "support/program.hpp"
#include "system/program.hpp"

namespace warpsweep::test {
namespace {

const std::string hostile = "</script><img src=x onerror=document.body.dataset.hacked=1><b>";

class Reports : public ProgramTest {
 protected:
  // A finished run of these records.
  void make_run(std::vector<Record> records, const Manifest& manifest = {}) {
    std::deque<Case> cases;
    for (Record& record : records) {
      record.which.id = hash_of(canonical_text(record.which));
      cases.push_back(record.which);
    }
    RecordWriter writer(warpsweep::Run::create(scratch.path() / "run", manifest, cases));
    for (const Record& record : records) writer.append(record);
  }

  std::string example = installed("share/warpsweep/examples/transpose");
};

class Browser : public Reports {
 protected:
  void SetUp() override {
    if (!run_program({"chromium", "--version"}).found) GTEST_SKIP() << "this test needs Chromium";
  }

  // The page as drawn, from <body> to the end of <main>. `script` runs after the page's own.
  std::string drawn(Words runs, const std::string& script = "") {
    runs.insert(runs.begin(), {"report", "--format", "html"});
    const std::string page = scratch.write("page.html", warpsweep(runs).out + "<script>" + script + "</script>");
    Words browser{"chromium",
                  "--headless",
                  "--disable-gpu",
                  "--disable-quic",
                  "--no-first-run",
                  "--disable-background-networking",
                  "--disable-component-update",
                  "--disable-sync",
                  "--host-resolver-rules=MAP * ~NOTFOUND",
                  "--user-data-dir=" + (scratch.path() / "profile").string(),
                  "--virtual-time-budget=10000",
                  "--dump-dom",
                  "file://" + page};
    if (geteuid() == 0) browser.emplace_back("--no-sandbox");
    const std::string all = run_program(browser).out;
    const size_t start = all.find("<body");
    std::string body = all.substr(start, all.find("</main>") - start);
    EXPECT_THAT(body.substr(0, body.find('>')),
                AllOf(HasSubstr("data-drawn"), Not(HasSubstr("data-error")), Not(HasSubstr("data-hacked"))));
    return body;
  }
  static size_t count(const std::string& text, const std::string& part) {
    size_t found = 0;
    for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++found;
    return found;
  }
};

TEST_F(Browser, ARealRunLeadsWithItsWinnerAndHasABarForEachCaseAndATableThatSorts) {
  const std::string page = drawn({example},
                                 "const time = [...document.querySelectorAll('.cases th')].find(th => th.textContent "
                                 "== 'time'); time.click(); time.click();");
  EXPECT_THAT(page, AllOf(HasSubstr(R"(class="winner">tuned<)"), HasSubstr("1.01× cublas"), HasSubstr("83.3%"),
                          HasSubstr(R"(class="holds")")));
  EXPECT_EQ(count(page, R"(<g class="point">)"), 17U);
  EXPECT_EQ(count(page, R"(class="xerror")"), 17U);
  EXPECT_THAT(page.substr(page.rfind("<tbody>")), StartsWith("<tbody><tr><td>read_coalesced block=32x8<"));
}

TEST_F(Browser, ASearchShowsItsSizeItsProgressAndWhatMattered) {
  warpsweep({"run", spec(landscape_search("cases: 60")), "--out", "run", "--device", "emulator"});
  EXPECT_THAT(drawn({"run"}),
              AllOf(HasSubstr("a search tried 60 of 1.2e+09 legal cases"), HasSubstr(R"(class="winner">tuned x=)"),
                    HasSubstr(R"(data-kind="improvements")"), HasSubstr(R"(data-kind="effects")")));
}

TEST_F(Browser, SeveralRunsGoSideBySideAndAnEmulatedOneHasCounterCharts) {
  warpsweep({"run", spec("benchmark: transpose\nsweep: {variant: [tiled, padded], rows: [32, 64, 128], cols: rows}"),
             "--device", "emulator", "--out", "run"});
  const std::string page = drawn({example, example + "-slowed", "run"});
  EXPECT_THAT(page, AllOf(HasSubstr(R"(data-kind="runs")"), HasSubstr(">bank conflicts</text>"),
                          HasSubstr("bank_conflicts by rows"), HasSubstr("32-way bank conflict")));
}

TEST_F(Browser, EachKindOfSweepGetsItsChartAndTextStaysText) {
  std::vector<Record> records;
  for (const int64_t flops : {1, 16, 256}) {
    for (uint64_t shape = 0; shape < 9; ++shape) {
      Record& record = records.emplace_back(timed_record(hostile, 1e-3 * double(flops + int64_t(shape))));
      record.which.problem = std::make_shared<Problem>(Problem{"transpose", {{"flops", flops}}});
      record.outcome.grid = Dim3{1 + shape / 3};
      record.outcome.block = Dim3{32U << shape % 3};
      record.which.launch = Launch{to_text(*record.outcome.grid), to_text(*record.outcome.block)};
      record.outcome.metrics.insert({{"bandwidth", 1e12}, {"flop_rate", 1e12 * double(flops)}});
      record.outcome.timeline = {{hostile, 0, 0, 1e-3}, {"copy to host", 1, 1e-3, 2e-3}};
      record.device.peak_bandwidth = 2e12;
    }
  }
  records.push_back(timed_record("broken", 1));
  records.back().outcome = {.status = Status::failed, .message = hostile};
  make_run(records, {.name = hostile, .description = hostile, .spec_text = hostile});
  const std::string page = drawn({"run"});
  for (const auto& [kind, charts] :
       {std::pair{"bars", 3U}, {"shapes", 3U}, {"timeline", 3U}, {"lines", 1U}, {"roofline", 1U}})
    EXPECT_EQ(count(page, std::string("data-kind=\"") + kind), charts) << kind;
  EXPECT_EQ(count(page, R"(<g class="hm">)"), 3U);
  EXPECT_EQ(count(page, R"(class="js-line")"), 2 * 4U);  // Two curves and two roofs, each with its key.
  EXPECT_THAT(page, AllOf(HasSubstr("<h1>&lt;/script&gt;&lt;img"), HasSubstr("</td><td>&lt;/script&gt;&lt;img"),
                          Not(HasSubstr("<img"))));
}

TEST_F(Reports, AFormulaOrMarkupInANameOrMessageStaysTextInTheCsv) {
  Record record = timed_record("=1+1", 1);
  record.outcome = {.status = Status::failed, .message = "=1+1," + hostile};
  make_run({record});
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
  make_run(records);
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
