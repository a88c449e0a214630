// The web page's tables can be searched and read, in a wide window and on a phone.
#include "support/page.hpp"

namespace warpsweep::test {
namespace {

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

}  // namespace
}  // namespace warpsweep::test
