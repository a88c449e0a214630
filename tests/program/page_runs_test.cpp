// What the web page says of how far a run's winners can be trusted.
#include "support/page.hpp"

namespace warpsweep::test {
namespace {

TEST_F(Page, EachWinnerHasItsAuditAndItsAccuracy) {
  using End = PassResult::End;
  std::vector<Record> records;
  for (const int64_t n : {1, 2, 3, 4}) records.push_back(record_at("sum", {{"n", n}}, "tuned", 1e-3));
  records[0].outcome.audit = Audit{{{AuditPass::inputs}, {AuditPass::schedules}}, {}};
  records[0].outcome.accuracy = {{.buffer = "output `count`"}};
  records[1].outcome.audit = Audit{{{AuditPass::inputs},
                                    {AuditPass::bounds, End::passed_in_part, "too little memory"},
                                    {AuditPass::emulator, End::not_run, hostile_markup}},
                                   {}};
  records[1].outcome.accuracy = {{.buffer = "output `count`"},
                                 {.buffer = "output `sum`", .mean = 2e-7, .worst = 0.125, .is_from_reference = true}};
  records[3].outcome.verified = false;
  store_run(scratch.path() / "run", records);
  open({"run"});
  const auto second =
      AllOf(HasSubstr("Audit: the winner passed `inputs`, `bounds` (in part);"),
            HasSubstr("`emulator` pass did not run: " + hostile_markup),
            HasSubstr("error from the reference is 2e-07 in output `sum`"), HasSubstr("12.5% of the tolerance"));
  EXPECT_THAT(browser().texts(".winners tbody tr"),
              ElementsAre(AllOf(HasSubstr("Audit: the winner passed `inputs`, `schedules`."),
                                HasSubstr("Accuracy: the winner matches the right answer exactly.")),
                          second, AllOf(HasSubstr("the winner is not audited"), HasSubstr("verified, with no measure")),
                          HasSubstr("the winner is not verified")));
  browser().choose("Problem", "n=2");
  EXPECT_THAT(browser().text(".problem .verdict"), second);
}

TEST_F(Page, ACutRunSaysThatItsWinnersAreOnlyTheBestSoFar) {
  store_cut_run(scratch.path() / "cut", many_problems(), 3);
  store_cut_run(scratch.path() / "unstarted", many_problems(), 0);
  store_run(scratch.path() / "whole", many_problems());
  open({"whole", "cut", "unstarted"});
  EXPECT_THAT(browser().texts("#run0 .unfinished"), IsEmpty());
  EXPECT_THAT(browser().text("#run1 .unfinished"), AllOf(HasSubstr("it lacks 85 cases"), HasSubstr("best so far")));
  EXPECT_THAT(browser().texts("#run1 .winners .winner"), ElementsAre("tuned", "cub"));
  EXPECT_THAT(browser().text("#run2 .unfinished"), HasSubstr("it lacks 88 cases"));
  EXPECT_THAT(browser().text(".changes .lead"), AllOf(StartsWith("A regression."), HasSubstr("85 not finished")));
}

TEST_F(Page, EachGpuModelHasItsOwnWinnersChartsAndRows) {
  std::vector<Record> records;
  for (const int64_t n : {1, 2, 4}) {
    for (const auto& [variant, model, time] :
         {std::tuple{"a", "Fast GPU", 1e-3}, {"b", "Fast GPU", 2e-3}, {"c", "Slow GPU", 8e-3}, {"d", "Slow GPU", 5e-3}})
      records.emplace_back(record_at("sum", {{"n", n}}, variant, time * static_cast<double>(n))).device.name = model;
  }
  store_run(scratch.path() / "run", records);
  open({"run"});
  EXPECT_THAT(browser().texts(".winners .winner"), ::testing::UnorderedElementsAre("a", "a", "a", "d", "d", "d"));
  EXPECT_THAT(browser().texts(".winners tbody tr"), Each(HasSubstr("Split across 2 GPU models")));
  browser().choose("Chart", "Slow GPU");
  EXPECT_THAT(labels_in("lines", ".legend"), ElementsAre("c", "d"));
  browser().choose("Problem", "n=2, on Slow GPU");
  EXPECT_THAT(labels_in("bars"), AllOf(Contains("10.00 ms ★"), Contains("16.00 ms"), Not(Contains("a"))));
  browser().click(".problem a", "its rows");
  EXPECT_THAT(browser().texts(".cases tbody tr"),
              ElementsAre(AllOf(HasSubstr("Slow GPU"), HasSubstr("10.00 ms\t1.00×")), HasSubstr("16.00 ms\t1.60×")));
}

}  // namespace
}  // namespace warpsweep::test
