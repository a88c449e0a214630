// Which cases `measure.drop` stops timing.
#include "measure/sampling.hpp"
#include "schedule/leaders.hpp"
#include "spec/spec.hpp"
#include "store/records.hpp"
#include "support/fixtures.hpp"
#include "support/simulated_timer.hpp"

namespace warpsweep::test {
namespace {

Timing timed_against(double drop_time, double noise, double first_launch_seconds = 1.1e-3) {
  SimulatedTimer timer;
  timer.noise = noise;
  return take_samples(timer, {}, {.budget = 100, .timeout = 1000, .drop = 1.5}, first_launch_seconds, drop_time);
}

TEST(Dropping, ASurelySlowCaseGetsThreeSamplesAndSaysSo) {
  const Timing timing = timed_against(0.5e-3, 0.05);
  EXPECT_EQ(timing.samples.times.size(), 3U);
  EXPECT_THAT(timing.warnings, ElementsAre(HasSubstr("over 1.5 times slower than the best")));
}

TEST(Dropping, ACaseWithinTheLimitIsTimedInFullEvenIfItsFirstLaunchWasSlow) {
  for (const double noise : {0.0, 0.05}) {
    const Timing timing = timed_against(1.2e-3, noise, 1.25e-3);
    EXPECT_GE(timing.samples.times.size(), noise > 0 ? 64U : 16U);
    EXPECT_THAT(timing.warnings, IsEmpty());
  }
}

TEST(Dropping, ItIsTheDefaultOnlyInASearchForSpeed) {
  const auto drop_of = [](const std::string& rest) {
    return parse_spec("benchmark: a\n" + rest, "s.yaml", {}).measure.drop;
  };
  EXPECT_EQ(drop_of(""), 0);
  EXPECT_EQ(drop_of("measure: {drop: 2x}"), 2);
  EXPECT_EQ(drop_of("search: {cases: 9}"), 1.5);
  EXPECT_EQ(drop_of("search: {cases: 9, maximize: Bandwidth}"), 1.5);
  EXPECT_EQ(drop_of("search: {cases: 9, minimize: registers}"), 0);
  EXPECT_EQ(drop_of("search: {cases: 9}\nmeasure: {drop: false}"), 0);
}

TEST(Dropping, TheLimitComesFromTheProblemsBestButABaselineOrYardstickAnswersToItsOwn) {
  const Scratch scratch;
  const auto run = warpsweep::Run::create(scratch.path(), {.measure = {.drop = 1.5}, .baselines = {"base"}}, {});
  RecordWriter(run).append(timed_record("a", 4));
  Leaders leaders(run);
  EXPECT_EQ(leaders.drop_time_for(timed_record("b", 0)), 6);
  Record yardstick = timed_record("copy", 1);
  yardstick.role = Role::yardstick;
  Record wrong = timed_record("a", 1);
  wrong.outcome.status = Status::wrong;
  EXPECT_EQ(leaders.drop_time_for(timed_record("base", 0)), HUGE_VAL);
  for (const Record& record : {yardstick, wrong, timed_record("a", 2), timed_record("base", 10)})
    leaders.observe(record);
  EXPECT_EQ(leaders.drop_time_for(timed_record("b", 0)), 3);
  EXPECT_EQ(leaders.drop_time_for(timed_record("base", 0)), 15);
  EXPECT_EQ(leaders.drop_time_for(yardstick), 1.5);
  Record elsewhere = timed_record("b", 0);
  elsewhere.device.name = "Another GPU";
  EXPECT_EQ(leaders.drop_time_for(elsewhere), HUGE_VAL);
}

}  // namespace
}  // namespace warpsweep::test
