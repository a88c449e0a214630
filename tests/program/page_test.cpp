// The jobs that a reader comes to the web page to do.
#include "support/page.hpp"

#include <fmt/format.h>

#include "support/landscape.hpp"
#include "support/profiles.hpp"

namespace warpsweep::test {
namespace {

using ::testing::SizeIs;

constexpr const char* case_filter = ".cases input";
constexpr const char* case_rows = ".cases tbody tr";

TEST_F(Page, ARealRunLeadsWithItsWinnerAndHasABarForEachCaseAndATableThatSorts) {
  open({example});
  EXPECT_THAT(browser().text(".winners"), AllOf(HasSubstr("tuned"), HasSubstr("1.01× cublas"), HasSubstr("83.3%")));
  EXPECT_THAT(browser().texts(".holds"), Not(IsEmpty()));
  EXPECT_EQ(browser().evaluate("document.querySelectorAll('.problem .xerror').length"), 17);
  EXPECT_THAT(labels_in("bars"), Contains(HasSubstr("286.6 µs ★")));
  browser().choose("Metric", "GB/s");
  EXPECT_THAT(labels_in("bars"), Contains("GB/s: higher is better"));
  browser().click(".cases th button", "time");
  browser().click(".cases th button", "time");
  EXPECT_THAT(browser().texts(case_rows).front(), HasSubstr("read_coalesced block=32x8"));
  EXPECT_THAT(browser().text(".reasons"),
              AllOf(HasSubstr("warpsweep run RUN --explain"), HasSubstr("warpsweep run SPEC --device emulator")));
}

TEST_F(Page, AnyProblemHasItsChartAndAWinnerLinksToItAndToItsRows) {
  store_run(scratch.path() / "run", many_problems(), {.baselines = {"cub"}});
  open({"run"});
  EXPECT_THAT(browser().texts(".winners tbody tr"), SizeIs(44));
  browser().click(".winners tbody tr:last-child .winner a");
  EXPECT_EQ(browser().text(".problem p strong"), "reduction dtype=u64 n=268435456");
  EXPECT_THAT(labels_in("bars"), AllOf(Contains("2.689 ms ★"), Contains("3.362 ms")));
  browser().click(".problem a", "its rows");
  EXPECT_THAT(browser().texts(case_rows),
              ElementsAre(HasSubstr("2.689 ms\t1.00×\t0.800×"), HasSubstr("3.362 ms\t1.25×\t1.00×")));
  EXPECT_THAT(browser().text(".marked"), HasSubstr("tuned"));
  browser().click(".cases button", "Show all");
  EXPECT_EQ(browser().text(".cases output"), "88 of 88 cases");

  browser().choose("Problem", "sort dtype=u64 n=262144");
  EXPECT_THAT(labels_in("bars"), Contains("7.621 µs ★"));
  // The address now leads to the same problem.
  const std::string place = browser().evaluate("location.hash");
  browser().open(scratch.write("copy.html", read_file(scratch.path() / "page.html")), place);
  EXPECT_EQ(browser().text(".problem p strong"), "quicksort.sort dtype=u64 n=262144");
}

TEST_F(Page, TheFilterTakesWordsInAnyOrderAndSizesAsASpecDoes) {
  store_run(scratch.path() / "run", many_problems());
  open({"run"});
  const std::vector<std::pair<std::string, size_t>> counts{
      {"sort u64", 22},   {"U64  sort", 22}, {"u64 tuned", 22}, {"2^28", 8},        {"256Mi", 8},
      {"256 MiB cub", 4}, {"n = 2^28", 8},   {"268435456", 8},  {"268_435_456", 8}, {"1<<20 reduc", 4},
      {"64", 0},          {"2^29", 0},       {"(", 0}};
  for (const auto& [words, count] : counts) {
    browser().type(case_filter, words);
    EXPECT_THAT(browser().texts(case_rows), SizeIs(count)) << words;
    EXPECT_EQ(browser().text(".cases output"), fmt::format("{} of 88 cases", count));
  }
  browser().type(".winners input", "256Mi sort");
  EXPECT_EQ(browser().text(".winners output"), "2 of 44 problems");
}

TEST_F(Page, AReasonMarksTheCostlyLineOfTheKernelsSource) {
  warpsweep({"run", spec("benchmark: transpose\nsweep: {variant: [padded, tiled], rows: 64, cols: 64}"), "--device",
             "emulator", "--out", "run"});
  open({"run"});
  EXPECT_THAT(browser().texts(".costly"), ElementsAre(HasSubstr("tile[")));
  EXPECT_THAT(browser().text(".cost"), AllOf(HasSubstr("32-way bank conflict"), HasSubstr("Pad the array's rows")));
  browser().choose("Case", "padded");
  EXPECT_THAT(browser().texts(".costly"), IsEmpty());
  EXPECT_THAT(browser().text(".reasons"), AllOf(HasSubstr("No access wastes much."), HasSubstr("__syncthreads")));
}

TEST_F(Page, AGpusReasonLeadsWithTheBoundAndGivesEachLinesShareOfTheStalls) {
  Record library = profiled_record("library", "device_memory", 0.8);
  library.outcome.profile->lines = {{.file = "closed_kernel", .stalls = {{"long_scoreboard", 1}}}};
  store_run(scratch.path() / "run",
            {profiled_tile_record("conflicted", scratch.write("tile.cu", tile_source), 32), library});
  open({"run"});
  browser().choose("Case", "conflicted");
  EXPECT_THAT(browser().text(".reasons .lead"), HasSubstr("Bound by memory: the use of L1"));
  EXPECT_THAT(browser().texts(".costly code"), ElementsAre("tile[i] = in[i];", "out[i] = tile[32 * i];"));
  EXPECT_THAT(browser().texts(".cost"), ElementsAre(StartsWith("25% of the stalls. Warps wait for data"),
                                                    AllOf(StartsWith("75% of the stalls."), HasSubstr("32-way"))));
  browser().choose("Case", "library");
  EXPECT_THAT(browser().text(".reasons"), AllOf(HasSubstr("closed_kernel"), HasSubstr("without -lineinfo")));
}

TEST_F(Page, TheSourceIsTheRunsOwnCopyAndStaysText) {
  WARPSWEEP_NEED_NVCC();
  const std::string costly = "out[i] = in[8 * i];  // " + hostile_markup;
  scratch.write("gather.cu", "__global__ void gather(const float* in, float* out) {\r\n  int i = threadIdx.x;\r\n  " +
                                 costly + "\r\n}\r\n");
  scratch.write("gather.yaml", R"yaml(
benchmark:
  source: gather.cu
  buffers:
    in: {input: f32, size: 256}
    out: {output: f32, size: 32, expect: "in[8 * i]"}
  variants:
    strided: {call: "gather(in, out)", threads: 32, block: 32}
)yaml");
  const Result run = warpsweep({"run", "gather.yaml", "--device", "emulator", "--out", "run"});
  ASSERT_EQ(run.status, 0) << run.err;
  scratch.write("gather.cu", "edited\nsince\nthe run\n");
  open({"run"});
  EXPECT_THAT(browser().texts(".costly code"), ElementsAre(costly));
  EXPECT_THAT(browser().text(".cost"), StartsWith("Each warp reads 32 sectors where 4 would do."));
  EXPECT_THAT(warpsweep({"explain", "run"}).out, HasSubstr(costly));
}

TEST_F(Page, AShippedPluginsSourceComesFromTheInstallationWhenItsBuildTreeIsGone) {
  const auto costly_record = [&](const std::string& variant, const std::string& plugin, const std::string& file) {
    Record record = timed_record(variant, 1);
    record.plugin_name = record.plugin_hash = plugin;
    record.outcome.accesses = {{.file = scratch.path() / "gone" / file, .line = 1, .counts = {1, 32, 32, 128}}};
    return record;
  };
  store_run(scratch.path() / "run", {costly_record("own", "transpose", "plugins/transpose/tiled.cuh"),
                                     costly_record("common", "transpose", "plugins/transpose/../common/prefetch.cuh"),
                                     costly_record("sdk", "mine", "core/sdk/include/warpsweep/plugin.cuh"),
                                     costly_record("namesake", "mine", "plugins/transpose/tiled.cuh")});
  open({"run"});
  for (const auto& [variant, file] : {std::pair{"own", "share/warpsweep/plugins/transpose/tiled.cuh"},
                                      {"common", "share/warpsweep/plugins/common/prefetch.cuh"},
                                      {"sdk", "include/warpsweep/plugin.cuh"}}) {
    browser().choose("Case", variant);
    EXPECT_EQ(browser().text(".costly code"), lines_of(read_file(installed(file))).front());
  }
  browser().choose("Case", "namesake");
  EXPECT_THAT(browser().text(".reasons"), HasSubstr("it was not found"));
}

TEST_F(Page, AFileThatIsNoSourceIsNotReadIntoThePage) {
  Record record = timed_record("naive", 1);
  record.outcome.accesses = {
      {.file = scratch.write("notes.txt", "private words"), .line = 1, .counts = {1, 32, 32, 128}}};
  store_run(scratch.path() / "run", {record});
  open({"run"});
  EXPECT_THAT(browser().text(".reasons"),
              AllOf(HasSubstr("The run has no copy"), HasSubstr("32 sectors where 4 would do")));
  EXPECT_EQ(read_file(scratch.path() / "page.html").find("private words"), std::string::npos);
}

TEST_F(Page, TwoRunsShowWhatChangedAsCompareJudgesIt) {
  open({example, example + "-slowed"});
  const Words compared = lines_of(warpsweep({"compare", example, example + "-slowed"}).out);
  EXPECT_EQ(browser().text(".changes .lead"), "A regression. " + compared.back() + ".");
  const Words rows = browser().texts(".changes tbody tr");
  ASSERT_THAT(rows, SizeIs(17));
  EXPECT_THAT(rows.front(), AllOf(StartsWith("slower\t+11.2%\t3.6%"), HasSubstr("tuned\t286.6 µs\t318.8 µs")));
  EXPECT_THAT(labels_in("changes"), Contains(HasSubstr("+11.2%")));
  EXPECT_THAT(labels_in("runs"), AllOf(Contains("286.6 µs"), Contains("318.8 µs")));
  browser().choose("Match", "winners");
  EXPECT_THAT(browser().texts(".changes tbody tr"), ElementsAre(HasSubstr("cublas (was tuned)")));
  browser().choose("Match", "every case");
}

TEST_F(Page, EveryChangedCaseIsListedWithThoseThatBrokeOrWent) {
  std::vector<Record> records = many_problems();
  store_run(scratch.path() / "old", records);
  records.front().outcome = {.status = Status::wrong, .message = hostile_markup};
  records.pop_back();
  store_run(scratch.path() / "new", records);
  open({"old", "new"});
  const Words rows = browser().texts(".changes tbody tr");
  ASSERT_THAT(rows, SizeIs(88));
  EXPECT_THAT(rows.front(), AllOf(StartsWith("broken"), HasSubstr(hostile_markup)));
  EXPECT_THAT(rows.back(), StartsWith("only in the old run"));
}

TEST_F(Page, ImprovementsAndUnfinishedCasesAreListedAboveTheUnchanged) {
  const auto run_of = [](const std::vector<double>& times) {
    std::vector<Record> records;
    records.reserve(times.size());
    for (const double time : times) records.push_back(record_at("sum", {}, fmt::format("v{}", records.size()), time));
    return records;
  };
  std::vector<Record> old = run_of({1, 1, 1, 1, 1, 1});
  old[4].outcome = {.status = Status::failed};
  store_run(scratch.path() / "old", old);
  store_cut_run(scratch.path() / "new", run_of({1, 0.9, 0.5, 1.2, 1, 1}), 5);
  open({"old", "new"});
  EXPECT_THAT(browser().texts(".changes tbody tr"),
              ElementsAre(StartsWith("slower"), StartsWith("mended"), StartsWith("faster\t-50.0%"),
                          StartsWith("faster\t-10.0%"), StartsWith("not finished"), StartsWith("unchanged")));
}

TEST_F(Page, ALessExactWinnerAndErrorsThatLeanAreNamed) {
  std::vector<Record> records{timed_record("chopped", 1e-3), timed_record("nearest", 2e-3)};
  for (Record& record : records) {
    const bool is_chopped = record.which.variant == "chopped";
    record.outcome.accuracy = {{.buffer = hostile_markup,
                                .epsilon = 0x1p-7,
                                .mean = is_chopped ? 2e-3 : 1e-5,
                                .lean = is_chopped ? Lean::inward : Lean::none}};
    record.outcome.metrics[mean_error_metric] = record.outcome.accuracy.front().mean;
  }
  store_run(scratch.path() / "run", records);
  open({"run"});
  EXPECT_THAT(browser().text(".winners"), AllOf(HasSubstr("the winner, has a mean relative error of 0.002"),
                                                HasSubstr("has errors that lean one way in " + hostile_markup)));
}

TEST_F(Page, AGpusRunBesideAnEmulatedOneSaysWhyTheyDoNotCompareAndLinksToTheReasons) {
  warpsweep({"run", spec("benchmark: transpose\nsweep: {variant: tiled, rows: 32}"), "--set", "cols=32", "--device",
             "emulator", "--out", "why"});
  open({example, "why"});
  EXPECT_THAT(browser().text(".changes"), HasSubstr("on the emulator, which gives no times to compare"));
  browser().click("#run0 .reasons a");
  EXPECT_EQ(browser().evaluate("location.hash"), "#run1");
}

TEST_F(Page, ASearchShowsItsSizeItsProgressAndWhatMattered) {
  warpsweep({"run", spec(landscape_search("cases: 60")), "--out", "run", "--device", "emulator"});
  open({"run"});
  EXPECT_THAT(browser().text(".winners"),
              AllOf(HasSubstr("a search tried 60 of 1.2e+09 legal cases"), HasSubstr("tuned x=")));
  EXPECT_THAT(notes_of("improvements"), HasSubstr(" of 60."));
  EXPECT_THAT(labels_in("effects"), Contains(HasSubstr(": best at ")));
  EXPECT_THAT(labels_in("pairs"), Contains(HasSubstr("★")));
}

TEST_F(Page, ASweepOfKnobsShowsWhichMatterAnyTwoTogetherAndTimeAgainstEnergy) {
  std::vector<Record> records;
  for (const int64_t tile : {8, 16, 32, 128}) {
    for (const int64_t stages : {1, 2, 3}) {
      for (const int64_t idle : {0, 1, 2}) {
        const double time = 1e-4 * (1 + 32.0 / static_cast<double>(tile)) + 1e-5 * static_cast<double>(3 - stages);
        Record& record =
            records.emplace_back(record_at("product", {}, "tuned", time + 1e-7 * static_cast<double>(idle)));
        record.which.knobs = {{"define.TILE", tile}, {"stages", stages}, {"idle", idle}};
        record.outcome.metrics[joules_metric] = time * static_cast<double>(200 + 4 * tile);
      }
    }
  }
  store_run(scratch.path() / "run", records);
  open({"run"});
  EXPECT_THAT(labels_in("effects", ".ytick"),
              ElementsAre(StartsWith("TILE: best at 128"), StartsWith("stages: best at 3")));
  EXPECT_THAT(labels_in("pairs", ".xtick"), ElementsAre("8", "16", "32", "128"));
  EXPECT_THAT(labels_in("pairs", ".annotation"), AllOf(SizeIs(12), Contains("125.0 µs ★"), Contains("520.0 µs")));
  browser().choose("Up", "TILE");
  EXPECT_EQ(browser().texts(".problem .hint").front(), "Choose two different knobs.");
  browser().choose("Across", "idle");
  EXPECT_THAT(labels_in("pairs", ".annotation"), AllOf(SizeIs(12), Contains("500.2 µs"), Not(Contains("520.0 µs"))));
  EXPECT_THAT(notes_of("energy"), AllOf(HasSubstr("The fastest is tuned TILE=128 stages=3 idle=0 (125.0 µs, 89.00 mJ)"),
                                        HasSubstr("least energy goes to tuned TILE=32 stages=3 idle=0")));
}

TEST_F(Page, AChartIsSavedWithItsTitleAndKey) {
  store_run(scratch.path() / "run", many_problems());
  open({"run"});
  browser().click(".trends button", "SVG");
  const std::string drawing = browser().downloaded(".svg");
  EXPECT_THAT(drawing, AllOf(StartsWith("<svg"), HasSubstr(">Test GPU: quicksort.sort dtype=u32: time by n<"),
                             HasSubstr(">cub<"), HasSubstr(">tuned<")));
  browser().click(".problem button", "PNG");
  EXPECT_THAT(browser().downloaded(".png"), StartsWith("\x89PNG"));
}

TEST_F(Page, PrintingLosesNoRowAndNoColumn) {
  if (find_program("pdftotext").empty()) GTEST_SKIP() << "this test needs pdftotext, of poppler-utils";
  store_run(scratch.path() / "run", many_problems(), {.spec_text = "benchmark: sorting"});
  open({example, "run"});
  const Words ids = browser().texts(".cases td code");
  ASSERT_THAT(ids, SizeIs(17 + 88));
  browser().print_to(scratch.path() / "page.pdf");
  const std::string printed = run_program({"pdftotext", "-raw", scratch.path() / "page.pdf", "-"}).out;
  for (const std::string& id : ids) EXPECT_NE(printed.find(id), std::string::npos) << id;
  EXPECT_THAT(printed,
              AllOf(HasSubstr("2.689 ms 1.25× cub"), HasSubstr("benchmark: sorting"), HasSubstr("286.6 µs ★")));
}

TEST_F(Page, ItWorksByKeyboardInTheDarkAndASwipeOverAChartScrolls) {
  store_run(scratch.path() / "run", many_problems());
  open({"run"});
  const auto tab_to = [&](const std::string& selector) {
    for (int presses = 0; presses < 40 && browser().texts(selector + ":focus").empty(); ++presses)
      browser().press("Tab");
  };
  tab_to(".winners tr:nth-child(2) .winner a");
  browser().press("Enter");
  EXPECT_EQ(browser().text(".problem p strong"), "quicksort.sort dtype=u32 n=524288");
  browser().press("Tab");
  browser().press("ArrowDown");
  EXPECT_EQ(browser().text(".problem p strong"), "quicksort.sort dtype=u32 n=1048576");
  tab_to(".cases th:nth-child(2) button");
  browser().press("Enter");
  EXPECT_THAT(browser().texts(case_rows).at(43), HasSubstr("cub"));
  EXPECT_THAT(browser().texts(case_rows).at(44), HasSubstr("tuned"));

  browser().prefer_dark(true);
  EXPECT_EQ(browser().evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(20, 24, 31)");
  EXPECT_EQ(browser().evaluate("document.querySelector('.xtick text').style.fill"), "rgb(228, 232, 238)");

  browser().resize(390);
  const Words ticks = labels_in("lines", ".xtick");
  browser().swipe_over(".trends .chart");
  EXPECT_EQ(labels_in("lines", ".xtick"), ticks);
  // The swipe began with the chart in the middle of the window.
  EXPECT_GT(browser().evaluate("{const box = document.querySelector('.trends .chart').getBoundingClientRect(); "
                               "innerHeight - box.top - box.bottom}"),
            100);
}

TEST_F(Page, FaultsFailedClaimsAndSeveralModelsAreSaidFirst) {
  std::vector<Record> records{timed_record("fast", 1e-3), timed_record("slow", 2e-3), timed_record("elsewhere", 3e-3),
                              record_at("transpose", {{"rows", int64_t{1}}}, hostile_markup, 1)};
  records[2].device.name = "Other GPU";
  records[3].outcome = {.status = Status::failed, .message = hostile_markup};
  store_run(scratch.path() / "run", records,
            {.name = hostile_markup, .description = hostile_markup, .spec_text = hostile_markup});
  open({"run"});
  EXPECT_EQ(browser().text("h1"), hostile_markup);
  EXPECT_THAT(browser().texts(".winners tbody tr"),
              ::testing::UnorderedElementsAre(AllOf(HasSubstr("on Test GPU"), HasSubstr("Split across 2 GPU models")),
                                              HasSubstr("on Other GPU"),
                                              AllOf(HasSubstr("no case is ok"), HasSubstr("1 fault"))));
  EXPECT_THAT(browser().texts(case_rows).front(), AllOf(HasSubstr("failed"), HasSubstr(hostile_markup)));
  browser().choose("Problem", "rows=1");
  EXPECT_THAT(browser().text(".problem"), HasSubstr("No case of this problem is ok"));

  warpsweep({"run",
             spec("benchmark: transpose\nsweep: {variant: [tiled, padded], rows: 32, cols: 32}\n"
                  "expect: [bank_conflicts(padded) == 0, bank_conflicts(tiled) == 0]"),
             "--device", "emulator", "--out", "claimed"});
  open({"claimed", "run"});
  EXPECT_THAT(browser().texts(".claims li"),
              ElementsAre(StartsWith("fails bank_conflicts(tiled)"), StartsWith("holds")));
}

TEST_F(Page, ARunPastThePagesLimitsSaysWhatIsLeftOutAndKeepsEachWinner) {
  std::vector<Record> records;
  for (int64_t n = 1; n <= 600; ++n) {
    for (int64_t knob = 1; knob <= 10; ++knob)
      records.emplace_back(record_at("sum", {{"n", n}}, "tuned", 1e-6 * static_cast<double>(n * knob))).which.knobs = {
          {"k", knob}};
  }
  records.back().outcome = {.status = Status::timeout};
  store_run(scratch.path() / "run", records);
  open({"run"});
  EXPECT_THAT(browser().text(".winners .hint"), HasSubstr("the first 500 of 600 problems"));
  EXPECT_THAT(browser().text(".cases > p"), HasSubstr("2000 of 6000 cases"));
  EXPECT_THAT(notes_of("bars"), HasSubstr("These are 8 of the 10 cases"));
  EXPECT_THAT(notes_of("lines"), HasSubstr("One point in 2 is drawn."));
  browser().type(case_filter, "k=1");
  EXPECT_EQ(browser().text(".cases output"), "600 of 2000 cases");
  browser().type(case_filter, "timeout");
  EXPECT_EQ(browser().text(".cases output"), "1 of 2000 cases");
}

}  // namespace
}  // namespace warpsweep::test
