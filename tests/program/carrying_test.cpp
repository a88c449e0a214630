// Nothing rides on what an earlier launch or case left behind.
#include "support/program.hpp"

namespace warpsweep::test {
namespace {

class Carrying : public DeviceTest {
 protected:
  // Of the last of these variants, which must be `wrong`.
  std::string message_of(const std::string& variants) {
    remove_all(scratch.path() / "run");
    run("benchmark: carrying\nsweep: {variant: [" + variants + "]}");
    const Outcome outcome = records().back().outcome;
    EXPECT_EQ(outcome.status, Status::wrong) << variants;
    return outcome.message;
  }
};

TEST_P(Carrying, HonestUsesOfScratchAndVariablesPass) {
  expect_right(R"(benchmark: carrying
sweep:
  variant: [overwrites_cleared_scratch, cleans_up, cleans_up_to_all_ones, counts_with_the_host, takes_turns,
            passes_through_a_variable,
            passes_through_a_variable_and_counts, uploads_a_constant_once]
  block: [32, 64])");
}

TEST_P(Carrying, AMetricIsReadBeforeLeftoversAreAltered) {
  expect_right("benchmark: carrying\nsweep: {variant: keeps_a_statistic}");
  EXPECT_EQ(records().at(0).outcome.metric("statistic"), 7);
}

TEST_P(Carrying, SkippingWhatLooksDoneIsWrong) {
  EXPECT_THAT(message_of("keeps_output"), HasSubstr("what the last launch left (outputs, scratch) was altered"));
  EXPECT_THAT(message_of("keeps_scratch"), HasSubstr("was altered"));
  EXPECT_THAT(message_of("keeps_flagged_scratch"), HasSubstr("scratch `spare`, scratch `word`) was altered"));
  EXPECT_THAT(message_of("keeps_a_variable"), HasSubstr("the variable `stash`"));
}

TEST_P(Carrying, RelyingOnWhatScratchHoldsIsWrong) {
  EXPECT_THAT(message_of("fills_scratch_once"), HasSubstr("scratch that `prepare` leaves alone was filled with"));
  EXPECT_THAT(message_of("needs_all_ones"), HasSubstr("was filled with bytes of 0x00"));
  EXPECT_THAT(message_of("reads_beyond_what_is_prepared"), HasSubstr("was filled with bytes of 0x00"));
  EXPECT_THAT(message_of("never_resets_a_maximum"), HasSubstr("was altered"));
}

TEST_P(Carrying, CopyingWhatAnotherVariantLeftInAVariableIsWrong) {
  for (const std::string first :
       {"passes_through_a_variable", "passes_through_a_variable_and_counts", "keeps_a_variable"})
    EXPECT_THAT(message_of(first + ", copies_a_variable"),
                StartsWith("64 of 64 elements are wrong; at worst, output `out` has 0"));
}

TEST_P(Carrying, AdviceToClearIsGivenOnlyWhereThatWouldHelp) {
  EXPECT_THAT(message_of("needs_cleared_scratch"), StartsWith("right only if its scratch starts as zeros"));
  EXPECT_THAT(message_of("wrong_at_first"), Not(HasSubstr("zero")));
  EXPECT_THAT(message_of("wrong_in_turns"), Not(HasSubstr("zero")));
}

using Habits = DeviceTest;

TEST_P(Habits, AForkThatComesBackDoesNotAnswer) {
  run("benchmark: habits\nsweep: [{variant: forks}, {variant: [does_nothing, fine], n: [65, 66]}]");
  EXPECT_THAT(statuses(), ElementsAre("forks ok", "does_nothing wrong", "fine ok", "does_nothing wrong", "fine ok"));
}

TEST_P(Habits, AChangeOfFolderLastsForItsCase) {
  expect_right(
      "sweep: [{benchmark: habits, variant: [changes_folder, reads_the_spec, changes_folder]}, {benchmark: twin_a}]");
}

TEST_P(Habits, ThePropertiesThatCudaGivesAreTheDevices) {
  expect_right("benchmark: habits\nsweep: {variant: asks_for_properties}");
}

TEST_P(Habits, ACaseThatRunsOutOfMemoryIsTriedAgainInANewProcess) {
  expect_right("benchmark: habits\nsweep: {variant: [hoards, needs_room]}");
  EXPECT_EQ(record_lines().size(), 2U);
}

TEST_P(Habits, ALackOfMemoryIsToldByItsCauseAndNotByItsWords) {
  run("sweep: [{benchmark: habits, variant: [hoards, speaks_of_memory]}, {benchmark: faults, variant: good, n: 2^62}]");
  ASSERT_THAT(statuses(), ElementsAre("hoards ok", "speaks_of_memory skipped", "good skipped"));
  EXPECT_EQ(records().at(1).outcome.cause, EndCause::other);
  EXPECT_EQ(records().at(2).outcome.cause, EndCause::out_of_memory);
}

TEST_P(Habits, ALargeLeakDoesNotReachTheNextCaseOrProblem) {
  expect_right(
      "benchmark: habits\nsweep: [{variant: [leaks, minds_a_leak]}, {variant: leaks, n: 1}, {variant: minds_a_leak, n: "
      "2}]");
}

TEST_P(Habits, AGridThatComesToZeroIsNotReplaced) {
  run("benchmark: habits\nsweep: {variant: [shape_needs_setup, shape_without_grid]}");
  EXPECT_THAT(statuses(), ElementsAre("shape_needs_setup failed", "shape_without_grid ok"));
  EXPECT_THAT(records().at(0).outcome.message, HasSubstr("but not what `setup` assigns"));
}

WARPSWEEP_ON_EVERY_DEVICE(Carrying);
WARPSWEEP_ON_EVERY_DEVICE(Habits);

}  // namespace
}  // namespace warpsweep::test
