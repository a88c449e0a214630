// Records: how they are stored, merged, ranked and exported.
#include <sstream>

#include "model/json.hpp"
#include "report/export/csv.hpp"
#include "report/text/progress.hpp"
#include "report/text/table.hpp"
#include "results/ranking.hpp"
#include "store/index.hpp"
#include "support/held_run.hpp"

namespace warpsweep::test {
namespace {

std::string line_of(const std::string& variant, int64_t attempt, Status status, const std::string& message) {
  Record record = timed_record(variant, 1);
  record.attempt = attempt;
  record.outcome = {.status = status, .message = message};
  return to_json_text(record) + "\n";
}

class Store : public ::testing::Test {
 protected:
  std::vector<std::string> merged_messages() {
    std::vector<std::string> messages;
    const std::shared_ptr<const RecordIndex> records = read_index(run);
    for (const Summary& summary : records->summaries()) messages.push_back(summary.read().outcome.message);
    return messages;
  }

  Scratch scratch;
  warpsweep::Run run = warpsweep::Run::create(
      scratch.path() / "run", {}, {timed_record("a", 1).which, timed_record("b", 1).which, timed_record("c", 1).which});
};

TEST_F(Store, TheHighestAttemptWinsThenTheWorstStatusThenTheFirstFile) {
  scratch.write("run/records/1.jsonl", line_of("c", 1, Status::ok, "first file") +
                                           line_of("a", 2, Status::ok, "retried") +
                                           line_of("b", 1, Status::ok, "fine"));
  scratch.write("run/records/2.jsonl", line_of("a", 1, Status::wrong, "old") + line_of("b", 1, Status::wrong, "worse") +
                                           line_of("c", 1, Status::ok, "second file"));
  EXPECT_THAT(merged_messages(), ElementsAre("retried", "worse", "first file"));
  EXPECT_EQ(read_statuses(run).at(timed_record("a", 1).which.id), (AttemptStatus{2, Status::ok}));
  EXPECT_THAT(read_index(run)->summaries().front().read().outcome.warnings,
              ElementsAre("an earlier attempt was wrong: old"));
}

TEST_F(Store, ATornLineCostsOnlyItself) {
  const std::string torn = line_of("b", 1, Status::ok, "torn");
  scratch.write("run/records/1.jsonl", line_of("a", 1, Status::ok, "whole") + torn.substr(0, torn.size() / 2));
  scratch.write("run/records/2.jsonl", std::string(9, '\0') + "\n" + line_of("c", 1, Status::ok, "after") +
                                           line_of("stray", 1, Status::ok, ""));
  EXPECT_THAT(merged_messages(), ElementsAre("whole", "after"));
}

TEST_F(Store, EachWriterHasAFileOfItsOwn) {
  for (const char* variant : {"a", "b"}) RecordWriter(run).append(timed_record(variant, 1));
  const RecordWriter idle(run);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(run.records_folder()), {}), 2);
  EXPECT_EQ(read_index(run)->summaries().size(), 2U);
}

TEST_F(Store, APlanThatIsCutShortIsAnError) {
  scratch.write("run/cases.jsonl", to_json_text(timed_record("a", 1).which) + "\n");
  EXPECT_THAT(error_of([&] { read_index(run); }), HasSubstr("has 1 of the plan's 3 cases"));
}

TEST_F(Store, ARunThatCannotBeMadeLeavesNothing) {
  const Manifest manifest{.plugins = {{"gone", "/no/such/plugin.so", "", {}}}};
  EXPECT_THAT(error_of([&] { warpsweep::Run::create(scratch.path() / "new", manifest, {}); }),
              HasSubstr("/no/such/plugin.so"));
  EXPECT_FALSE(exists(scratch.path() / "new"));
}

TEST(Json, ARecordSurvivesTheTripWithItsTypes) {
  Record record = timed_record("a", 0.1);
  record.which.knobs = {{"count", (int64_t{1} << 62) + 1}, {"real", 2.0}, {"word", "up"}};
  record.outcome.grid = Dim3{4294967297, 2, 3};
  record.outcome.message = "not UTF-8: \xff";
  const auto read = from_json_text<Record>(to_json_text(record));
  EXPECT_EQ(read.which.knobs, record.which.knobs);
  EXPECT_EQ(read.outcome.grid, record.outcome.grid);
  EXPECT_EQ(read.outcome.metrics, record.outcome.metrics);
  EXPECT_EQ(to_json_text(read), to_json_text(record));
}

TEST(Json, DeepNestingIsRefusedButBracketsInTextAreNot) {
  const std::string opened(1'000'000, '[');
  EXPECT_THAT(
      error_of([&] { from_json_text<Record>("{\"a\":" + opened + std::string(opened.size(), ']') + ",\"b\":1}"); }),
      HasSubstr("too deep"));
  Record record = timed_record("a", 1);
  record.outcome.message = "\"" + opened;
  EXPECT_EQ(from_json_text<Record>(to_json_text(record)).outcome.message, record.outcome.message);
}

TEST(Json, UnknownFieldsAreIgnoredAndALaterFormatIsRefused) {
  const std::string rest = to_json_text(timed_record("a", 1)).substr(std::string(R"({"format":1)").size());
  EXPECT_EQ(from_json_text<Record>(R"({"format":1,"novel":[1])" + rest).which.variant, "a");
  EXPECT_THAT(error_of([&] { from_json_text<Record>(R"({"format":3)" + rest); }), HasSubstr("upgrade"));
}

TEST(Ranking, CasesWhoseIntervalsOverlapTheBestShareItsRankAndYardsticksHaveNone) {
  std::vector records{timed_record("slow", 3), timed_record("near", 2.1, 0.06), timed_record("best", 2, 0.05),
                      timed_record("copy", 1), timed_record("bad", 0.5)};
  records[3].role = Role::yardstick;
  records[4].outcome.status = Status::wrong;
  const Contests contests = contests_of(records);
  std::vector<std::string> places;
  for (const Entry& entry : contests.at(0).entries)
    places.push_back(entry.summary->labels->variant + " " + std::to_string(entry.rank));
  EXPECT_THAT(places, ElementsAre("copy 0", "best 1", "near 1", "slow 3"));
  EXPECT_EQ(contests[0].best->id, records[2].which.id);
}

TEST(Ranking, OtherDevicesProblemsAndTasksAreOtherContests) {
  std::vector records(5, timed_record("a", 1));
  records[1].device.name = "Another GPU";
  records[2].which.problem = std::make_shared<Problem>(Problem{"transpose", {{"rows", int64_t{65}}}});
  records[3].task = "other";
  records[4].which.problem = std::make_shared<Problem>(Problem{"rival", records[0].which.problem->params});
  EXPECT_EQ(contests_of(records).size(), 4U);
}

TEST(Table, ASummaryKeepsEachVariantsBestAndAllShowsTheRest) {
  std::vector<Record> records;
  for (int i = 1; i <= 40; ++i) records.push_back(timed_record(i < 40 ? "many" : "last", i));
  const auto table = [&](Detail detail) {
    std::ostringstream out;
    write_table(out, HeldRun{.manifest = {.name = "a\033[2Jb", .case_count = 40}, .records = records}, detail);
    return out.str();
  };
  EXPECT_THAT(table(Detail::summary),
              AllOf(HasSubstr("last"), HasSubstr("and 31 more"), Not(HasSubstr("39.00 s")), Not(HasSubstr("\033"))));
  EXPECT_THAT(table(Detail::all), HasSubstr("39.00 s"));
}

TEST(Table, ASummaryKeepsEachValueOfAKnobAndSaysOneFaultOnce) {
  HeldRun results{.manifest = {.case_count = 50}};
  for (int64_t i = 0; i < 50; ++i) {
    Record& record = results.records.emplace_back(timed_record("a", 1 + static_cast<double>(i)));
    record.which.knobs = {{"tile", i / 20}};
    if (i >= 40) record.outcome = {.status = Status::wrong, .message = "the same bug"};
  }
  std::ostringstream out;
  write_table(out, results, Detail::summary);
  EXPECT_THAT(lines_of(out.str()),
              AllOf(Contains(HasSubstr("tile=1")).Times(1), Contains(HasSubstr("the same bug")).Times(1),
                    Contains("  and 9 more like those")));
}

TEST(Table, SpeedupsAreAgainstTheBestCaseOfTheFirstBaselineThatRan) {
  std::ostringstream out;
  const std::vector records{timed_record("ours", 1), timed_record("theirs", 4), timed_record("theirs", 2)};
  write_table(out, HeldRun{.manifest = {.baselines = {"absent", "Theirs"}, .case_count = 3}, .records = records},
              Detail::all);
  EXPECT_THAT(lines_of(out.str()),
              AllOf(Contains(HasSubstr("best: ours block=32x8, 1.000 s, 2.00x the speed of theirs")),
                    Contains(AllOf(HasSubstr("4.000 s"), HasSubstr("0.50x")))));
}

TEST(Table, ItSaysWhenAProblemWasSplitAcrossModels) {
  std::vector records{timed_record("a", 1), timed_record("b", 2)};
  const auto table = [&] {
    std::ostringstream out;
    write_table(out, HeldRun{.manifest = {.case_count = 2}, .records = records}, Detail::all);
    return lines_of(out.str());
  };
  EXPECT_THAT(table(), Not(Contains(HasSubstr("split"))));
  records[1].device.name = "Another GPU";
  EXPECT_THAT(table(),
              AllOf(Contains(HasSubstr("split across 2 GPU models")).Times(2), Contains(HasSubstr("best: ")).Times(2)));
}

TEST(Table, ItSaysWhenARankingSpansCardsOfOneModel) {
  HeldRun results{.manifest = {.case_count = 2}, .records = {timed_record("a", 1), timed_record("b", 2)}};
  const auto table = [&] {
    std::ostringstream out;
    write_table(out, results, Detail::all);
    return out.str();
  };
  EXPECT_THAT(table(), Not(HasSubstr("cards")));
  results.records[1].device.uuid = "GPU-2";
  EXPECT_THAT(table(), HasSubstr("ranked across 2 cards"));
}

TEST(Csv, TextStaysTextAndAMissingMetricIsEmpty) {
  std::vector records{timed_record("a", 0.5), timed_record("b", 1)};
  records[1].outcome = {.status = Status::failed, .message = "=1+1, \"so\""};
  std::ostringstream out;
  write_csv(out, {HeldRun{.run = "@run", .records = records}});
  EXPECT_THAT(lines_of(out.str()),
              ElementsAre(HasSubstr(",status,verified,time,time_low,time_high,"), HasSubstr(",ok,true,0.5,0.5,0.5,"),
                          AllOf(HasSubstr(R"(,failed,false,,,,,"'=1+1, ""so""",)"), HasSubstr(",'@run"))));
}

TEST(Progress, ATerminalGetsABarWithAnEstimateAndALogGetsLines) {
  const auto shown = [](size_t width) {
    std::ostringstream out;
    Progress progress(out, width, 4);
    progress.finished(timed_record("a", 0.002));
    progress.running(timed_record("b", 1).which);
    return out.str();
  };
  EXPECT_THAT(shown(80), AllOf(StartsWith("\r"), HasSubstr("█████·"), HasSubstr("1/4, about"), Not(HasSubstr("\n"))));
  EXPECT_THAT(shown(0), AllOf(StartsWith("[1/4] ok"), HasSubstr(": 2.000 ms\n"), Not(HasSubstr("\r"))));
}

}  // namespace
}  // namespace warpsweep::test
