// Which knobs mattered, as the terminal and the page both tell it.
#include "model/text.hpp"
#include "report/text/search_tables.hpp"
#include "support/held_run.hpp"

namespace warpsweep::test {
namespace {

Record record_with_tile(const std::string& variant, int64_t tile, double time) {
  Record record = timed_record(variant, time);
  record.which.knobs = {{"tile", tile}};
  return record;
}

KnobEffects effects_among(const std::vector<Record>& records, size_t most_cases = 5000) {
  return knob_effects(knob_table(contests_of(records).at(0), most_cases), {}, false);
}

TEST(Knobs, TheTerminalNamesTheVariantOfAKnobThatTheWinnerLacks) {
  const KnobEffects knobs =
      effects_among({timed_record("tuned", 1), record_with_tile("naive", 8, 8), record_with_tile("naive", 16, 8.88)});
  EXPECT_THAT(lines_of(findings_text({.improvements = {{1, 1}}, .knobs = knobs}, {})),
              AllOf(Contains(::testing::ContainsRegex("^  variant +8.00x +tuned +8.000 s")),
                    Contains(::testing::ContainsRegex(R"(^  tile \(in naive, which lost\) +1.11x +8 +8.880 s)"))));
}

TEST(Knobs, AWinnerIsAtAnEdgeOnlyIfItsVariantTriedNoValueBeyond) {
  std::vector records{record_with_tile("tuned", 8, 1), record_with_tile("tuned", 16, 2),
                      record_with_tile("tuned", 32, 3), record_with_tile("other", 4, 1)};
  records.back().outcome = {.status = Status::failed};
  EXPECT_THAT(
      findings_text({.improvements = {{1, 1}}, .knobs = effects_among(records)}, {}),
      HasSubstr("  The winner's tile=8 is at the edge of the range tried: a smaller value may be better still.\n"));
  records.back().which.variant = "tuned";
  EXPECT_THAT(effects_among(records).remarks, IsEmpty());
}

TEST(Knobs, ASampleKeepsEachVariantAndSaysThatItIsASample) {
  std::vector records{timed_record("slow", 1000)};
  for (int64_t tile = 1; tile <= 101; ++tile)
    records.push_back(record_with_tile("tuned", tile, 100 + static_cast<double>(tile)));
  const KnobEffects knobs = effects_among(records, 20);
  EXPECT_THAT(names_of(knobs.effects), ElementsAre("variant", "tile"));
  EXPECT_THAT(knobs.remarks, Contains("This is drawn from one case in 6."));
}

TEST(Knobs, ALossFromZeroIsADifferenceAndNoRatio) {
  std::vector records{record_with_tile("tuned", 33, 1), record_with_tile("tuned", 32, 1)};
  records[0].outcome.metrics["bank_conflicts"] = 0;
  records[1].outcome.metrics["bank_conflicts"] = 992;
  const Objective objective{"bank_conflicts"};
  const Contest contest = contests_of(records, {.search = Search{.objective = objective}}).at(0);
  const KnobEffects knobs = knob_effects(knob_table(contest), objective, true);
  EXPECT_THAT(findings_text({.improvements = {{1, 0}}, .knobs = knobs}, objective),
              ::testing::ContainsRegex("  tile +992 +33 +992"));
}

}  // namespace
}  // namespace warpsweep::test
