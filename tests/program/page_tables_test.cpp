// The web page's tables can be searched and read, in a wide window and on a phone.
#include "support/page.hpp"

namespace warpsweep::test {
namespace {

// Six cases with long names and many metrics, as a tuned kernel has. Only the last case has a message.
std::vector<Record> wordy_cases(double time) {
  std::vector<Record> records;
  for (const int64_t depth : {8, 16, 24, 32, 40, 48}) {
    Record& record =
        records.emplace_back(record_at("product", {{"dtype", "f32"}, {"rows", int64_t{2048}}, {"cols", int64_t{2048}}},
                                       depth == 40 ? "plain" : "tiled", time * static_cast<double>(depth)));
    record.which.knobs = {{"define.TILE_ROWS", int64_t{128}},
                          {"define.TILE_COLS", int64_t{128}},
                          {"define.DEPTH", depth},
                          {"define.THREAD_ROWS", int64_t{16}},
                          {"define.THREAD_COLS", int64_t{4}}};
    record.which.launch = Launch{"auto", "32x8"};
    record.outcome.metrics.insert(
        {{"bandwidth", 2e12}, {"flop_rate", 3e13}, {"peak_fraction", 0.6}, {"occupancy", 0.5}, {"registers", 128}});
    record.outcome.occupancy_limit = "registers";
  }
  records.back().outcome = {
      .status = Status::failed,
      .message = "an illegal address was read, in a block at the edge of the grid, by a thread that had no element"};
  return records;
}

TEST_F(Page, TheFilterFindsEveryWordThatARowShows) {
  std::vector<Record> records = many_problems();
  const Record& first = records[1];
  records.push_back(record_at("quicksort.sort", first.which.problem->params, "twin", *first.outcome.metric("time")));
  records.push_back(record_at("reduction", {{"dtype", "u8"}, {"n", int64_t{1}}}, "tuned", 1));
  records.back().outcome = {.status = Status::failed, .message = "out of range"};
  store_run(scratch.path() / "run", records, {.baselines = {"cub"}});
  open({"run"});
  const std::vector<std::pair<std::string, size_t>> counts{{"cub", 44},          {"tied twin", 1},    {"1 fault", 1},
                                                           {"no case is ok", 1}, {"not audited", 44}, {"2.689 ms", 4},
                                                           {"none", 0}};
  for (const auto& [words, count] : counts) {
    browser().type(".winners input", words);
    EXPECT_EQ(browser().texts(".winners tbody tr").size(), count) << words;
  }
  for (const char* words : {"out of range", "2.689 ms sort u64"}) {
    browser().type(".cases input", words);
    EXPECT_EQ(browser().text(".cases output"), "1 of 90 cases") << words;
  }
  browser().type(".cases input", "3");
  EXPECT_EQ(browser().text(".cases output"), "0 of 90 cases") << "a rank is no word";
}

TEST_F(Page, ALongNameTakesFewLinesAndNoColumnIsMostlyEmpty) {
  store_run(scratch.path() / "old", wordy_cases(1e-4));
  store_run(scratch.path() / "new", wordy_cases(2e-4));
  open({"old", "new"});
  browser().resize(1280);
  // For each table, the most lines that a case's name takes.
  const std::vector<int> lines = browser().evaluate(R"([...document.querySelectorAll("tbody")].map((body) => {
    const texts = [...body.querySelectorAll("*")].flatMap((one) => [...one.childNodes]);
    return Math.max(...texts.filter((node) => node.data?.includes("TILE_ROWS")).map((node) => {
      const range = new Range();
      range.selectNode(node);
      return range.getClientRects().length;
    }));
  }))");
  EXPECT_THAT(lines, AllOf(::testing::SizeIs(5), Each(::testing::Le(3))));
  EXPECT_THAT(browser().texts("th"), Not(Contains("notes")));
  EXPECT_THAT(browser().texts("#run0 .cases td"), Contains(AllOf(HasSubstr("DEPTH=48"), HasSubstr("illegal address"))));
}

TEST_F(Page, OnAPhoneEveryNumberOfATableIsOnTheScreenWithItsTitle) {
  store_run(scratch.path() / "old", wordy_cases(1e-4));
  store_run(scratch.path() / "new", wordy_cases(2e-4));
  open({"old", "new"});
  browser().resize(390);
  EXPECT_THAT(browser().texts("#run0 .winners td"), Contains("800.0 µs"));
  const Words off_screen = browser().evaluate(R"([...document.querySelectorAll("td, th")]
      .filter((cell) => cell.getBoundingClientRect().right > innerWidth).map((cell) => cell.textContent))");
  EXPECT_THAT(off_screen, IsEmpty());
  EXPECT_THAT(browser()
                  .evaluate("getComputedStyle(document.querySelector('.winners td.number'), '::before').content")
                  .get<std::string>(),
              HasSubstr("time"));
}

}  // namespace
}  // namespace warpsweep::test
