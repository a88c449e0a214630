// No chart on the web page may mislead.
#include "support/page.hpp"

namespace warpsweep::test {
namespace {

class Charts : public Page {
 protected:
  void open_records(const std::vector<Record>& records) {
    store_run(scratch.path() / "run", records);
    open({"run"});
  }
};

TEST_F(Charts, ASizeIsLabelledExactlyAndALogAxisHasWholeNumbersWithUnits) {
  open_records({record_at("sum", {{"n", int64_t{1024}}}, "tuned", 3e-6),
                record_at("sum", {{"n", int64_t{1000000}}}, "tuned", 20e-6),
                record_at("sum", {{"n", int64_t{50000017}}}, "tuned", 303e-6)});
  EXPECT_THAT(labels_in("lines", ".xtick"), ElementsAre("1Ki", "1000000", "50000017"));
  EXPECT_THAT(labels_in("lines", ".ytick"), ElementsAre("5 µs", "10 µs", "20 µs", "50 µs", "100 µs", "200 µs"));
  EXPECT_THAT(labels_in("lines"), Contains("time (log scale)"));
}

TEST_F(Charts, AParameterThatChangesAlongALineIsNamedAndSoIsOneThatStays) {
  std::vector<Record> records;
  for (const int64_t rows : {64, 128, 256})
    records.push_back(record_at("transpose", {{"dtype", "f32"}, {"rows", rows}, {"cols", 2 * rows}}, "tuned",
                                1e-6 * static_cast<double>(rows)));
  open_records(records);
  EXPECT_EQ(browser().text(".trends h4"), "transpose dtype=f32: time by rows");
  EXPECT_EQ(notes_of("lines"), "cols changes with rows, from cols=128 to cols=512.");
  EXPECT_THAT(labels_in("lines"), Contains("rows, and with it cols"));
}

TEST_F(Charts, CloseValuesEachHaveATickAndALineUnderAnotherIsSaidToBe) {
  std::vector<Record> records;
  for (const int64_t stride : {1, 2, 4, 8, 16, 32, 33}) {
    for (const char* variant : {"read", "write"})
      records.push_back(record_at("banks", {{"stride", stride}}, variant, 1e-6 * static_cast<double>(stride % 33 + 1)));
  }
  open_records(records);
  EXPECT_THAT(labels_in("lines", ".xtick"), ElementsAre("1", "2", "4", "8", "16", "32", "33"));
  EXPECT_THAT(labels_in("lines"), Contains("stride (evenly spaced, not to scale)"));
  EXPECT_EQ(notes_of("lines"), "write lies on read.");
  EXPECT_EQ(browser().evaluate("new Set([...document.querySelectorAll('.scatterlayer .js-line')].map((line) => "
                               "line.style.strokeDasharray)).size"),
            2);
}

TEST_F(Charts, AVariantHasOneColourInEveryChart) {
  std::vector<Record> records = many_problems();
  // The last benchmark has a further variant that comes first, by its name and by its time.
  for (const int64_t n : {1 << 26, 1 << 27, 1 << 28})
    records.push_back(record_at("reduction", {{"dtype", "u64"}, {"n", n}}, "atomic", 1e-4));
  open_records(records);
  const auto colours = [&](const std::string& selector, const std::string& style) -> Words {
    return browser().evaluate("[...document.querySelectorAll('" + selector + "')].map((one) => one.style." + style +
                              ")");
  };
  const Words cub_and_tuned = colours(".trends .scatterlayer .js-line", "stroke");
  ASSERT_EQ(cub_and_tuned.size(), 2U);
  EXPECT_NE(cub_and_tuned[0], cub_and_tuned[1]);
  browser().choose("Chart", "reduction dtype=u64");
  browser().choose("Problem", "reduction dtype=u64 n=268435456");
  const auto is_new = AllOf(Not(cub_and_tuned[0]), Not(cub_and_tuned[1]));
  EXPECT_THAT(colours(".trends .scatterlayer .js-line", "stroke"),
              ElementsAre(is_new, cub_and_tuned[0], cub_and_tuned[1]));
  EXPECT_THAT(colours(".problem .barlayer .point path", "fill"),
              ElementsAre(is_new, cub_and_tuned[1], cub_and_tuned[0]));
}

TEST_F(Charts, ShapesATimelineAndTheRooflineAreDrawnAndNamesInThemStayText) {
  std::vector<Record> records;
  for (const int64_t flops : {1, 16, 256}) {
    for (uint64_t shape = 0; shape < 9; ++shape) {
      Record& record = records.emplace_back(
          record_at("add", {{"flops", flops}}, hostile_markup, 1e-3 * double(flops + int64_t(shape))));
      record.outcome.grid = Dim3{1 + shape / 3};
      record.outcome.block = Dim3{32U << shape % 3};
      record.which.launch = Launch{to_text(*record.outcome.grid), to_text(*record.outcome.block)};
      const double flop_rate = std::min(1e12 * double(flops), 5e13);
      record.outcome.metrics.insert({{"bandwidth", flop_rate / double(flops)}, {"flop_rate", flop_rate}});
      record.outcome.timeline = {{hostile_markup, 0, 0, 0.6e-3}, {"copy to host", 1, 0.6e-3, 1.2e-3}};
      record.device.peak_bandwidth = 2e12;
    }
  }
  open_records(records);
  EXPECT_THAT(notes_of("roofline"), HasSubstr("near 25 flops a byte"));
  EXPECT_THAT(labels_in("roofline", ".legend"),
              ElementsAre(hostile_markup, "memory's peak, 2000 GB/s", "best seen, 50000 GFLOP/s"));
  EXPECT_THAT(labels_in("shapes", ".annotation"), AllOf(Contains("1.000 ms ★"), Contains("9.000 ms")));
  EXPECT_THAT(notes_of("timeline"), HasSubstr("one further launch"));
  EXPECT_THAT(labels_in("timeline", ".legend"), ElementsAre(hostile_markup, "copy to host", "median time"));
}

TEST_F(Charts, OnAPhoneATimelineLabelsEachOfItsCases) {
  std::vector<Record> records{record_at("copy", {}, "overlapped", 1e-3), record_at("copy", {}, "serial", 2e-3)};
  for (Record& record : records) record.outcome.timeline = {{"work", 0, 0, 0.6e-3}, {"copy to host", 1, 0.6e-3, 1e-3}};
  open_records(records);
  browser().resize(390);
  EXPECT_THAT(labels_in("timeline", ".annotation"), ElementsAre("overlapped", "serial"));
}

TEST_F(Charts, TheEnergyChartJoinsTheBestTradesAndLeavesAYardstickOffThatLine) {
  std::vector<Record> records;
  for (const auto& [variant, time, joules] :
       {std::tuple{"quick", 1e-3, 0.6}, {"wasteful", 2e-3, 0.7}, {"frugal", 3e-3, 0.4}, {"copy", 5e-4, 0.1}})
    records.emplace_back(record_at("sum", {}, variant, time)).outcome.metrics[joules_metric] = joules;
  records.back().role = Role::yardstick;
  records.push_back(record_at("sum", {}, "unmetered", 4e-3));
  open_records(records);
  EXPECT_EQ(notes_of("energy"),
            "The fastest is quick (1.000 ms, 600.0 mJ). The least energy goes to frugal (3.000 ms, 400.0 mJ).");
  EXPECT_THAT(labels_in("energy", ".legend"),
              ElementsAre("copy", "quick", "wasteful", "frugal", "none is better in both"));
  EXPECT_THAT(labels_in("energy", ".ytick"), Contains("600 mJ"));
  EXPECT_THAT(browser()
                  .evaluate("document.querySelector('[data-kind=energy] .chart').data.at(-1).y")
                  .get<std::vector<double>>(),
              ElementsAre(0.6, 0.4));
}

Record knobbed_record(const std::string& variant, Settings knobs, double time) {
  Record record = record_at("sum", {}, variant, time);
  record.which.knobs = std::move(knobs);
  return record;
}

TEST_F(Charts, AKnobThatTheWinnerLacksIsJudgedInItsOwnVariantAndRanksBelowTheVariant) {
  std::vector<Record> records{knobbed_record("tuned", {}, 1e-3)};
  for (const auto& [block, time] : {std::pair{"128", 8e-3}, {"256", 8.4e-3}, {"512", 8.88e-3}}) {
    for (const int64_t idle : {0, 1, 2, 3})
      records.emplace_back(knobbed_record("naive", {{"idle", idle}, {"unroll", int64_t{4}}}, time)).which.launch =
          Launch{"auto", block};
  }
  open_records(records);
  EXPECT_THAT(labels_in("effects", ".ytick"), ElementsAre(StartsWith("variant: best at tuned"),
                                                          StartsWith("block (in naive, which lost): best at 128")));
  EXPECT_THAT(labels_in("effects", ".textpoint"), ElementsAre(HasSubstr("8.00×"), HasSubstr("1.11×")));
  EXPECT_EQ(notes_of("effects"), "No clear effect: idle. Not varied among any variant's ranked cases: unroll.");
}

TEST_F(Charts, TheOnlyKnobOfASmallSweepIsShownAndSoIsAWinnerAtTheEdgeOfItsRange) {
  std::vector<Record> records;
  for (const int64_t tile : {8, 16, 32, 64})
    records.push_back(knobbed_record("tuned", {{"define.TILE", tile}}, 1 / static_cast<double>(tile)));
  open_records(records);
  EXPECT_THAT(labels_in("effects", ".ytick"), ElementsAre(StartsWith("TILE: best at 64")));
  EXPECT_EQ(notes_of("effects"),
            "The winner's TILE=64 is at the edge of the range tried: a larger value may be better still.");
}

TEST_F(Charts, KnobsAreNamedEvenIfNoneMattered) {
  std::vector<Record> records;
  for (const int64_t idle : {1, 2, 3, 4}) records.push_back(knobbed_record("tuned", {{hostile_markup, idle}}, 1e-3));
  open_records(records);
  EXPECT_THAT(browser().texts(".problem p"),
              Contains("No knob stands out as having mattered. No clear effect: " + hostile_markup + "."));
}

}  // namespace
}  // namespace warpsweep::test
