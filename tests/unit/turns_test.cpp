// Playoffs and live comparisons, on simulated times.
#include <random>

#include "results/live.hpp"
#include "results/playoff.hpp"
#include "support/held_run.hpp"

namespace warpsweep::test {
namespace {

class Turns : public ::testing::Test {
 protected:
  // Each launch is slower than the last by `drift`, and has this much noise.
  std::vector<TurnTimes> take(const std::vector<const Record*>& records, const TurnLimits& limits,
                              const std::map<std::string, double>& times) {
    double slowness = 1;
    return take_turns(records, limits, [&](size_t index, const Turn& turn) {
      Outcome outcome;
      const double placement = 1 + noise * std::normal_distribution<>()(random);
      while (outcome.samples.size() < turn.samples)
        outcome.samples.push_back(times.at(records[index]->which.variant) * placement * (slowness += drift));
      return outcome;
    });
  }

  // Returns the records as a later reader finds them.
  std::vector<Record> after_playoff(std::vector<Record> records, const std::map<std::string, double>& times) {
    const Contest contest = contests_of(records).at(0);
    std::vector<const Record*> finalists;
    for (const Summary* finalist : choose_finalists(contest)) finalists.push_back(&records[finalist->position]);
    for (const Record& decided :
         decide_playoff(contest, finalists, take(finalists, playoff_limits({}), times), records.front().device))
      *std::ranges::find(records, decided.which.id, [](const Record& one) { return one.which.id; }) = decided;
    return records;
  }

  static std::vector<std::string> firsts(const std::vector<Record>& records) {
    std::vector<std::string> names;
    const Contest contest = contests_of(records).at(0);
    for (const Entry& entry : contest.entries) {
      if (entry.rank == 1) names.push_back(entry.summary->labels->variant);
    }
    return names;
  }

  // How many of a hundred comparisons call the new case slower.
  int alarms_at(double slowdown) {
    const Record old = timed_record("old", 10e-6);
    const Record now = timed_record("new", 10e-6);
    int alarms = 0;
    for (int i = 0; i < 100; ++i) {
      Match match;
      judge_live(match, take({&old, &now}, live_limits({}, 0.01), {{"old", 10e-6}, {"new", 10e-6 * (1 + slowdown)}}),
                 0.01);
      alarms += match.change == Change::slower ? 1 : 0;
    }
    return alarms;
  }

  double noise = 0.002, drift = 0;
  std::mt19937 random{1};
};

Record at_clock(Record record, double clock) {
  record.outcome.metrics["sm_clock"] = clock;
  return record;
}

TEST_F(Turns, AClearLeaderNeedsNoPlayoffAndAYardstickHasNoPlaceInOne) {
  std::vector<Record> records{timed_record("a", 1, 0.01), timed_record("b", 1.05, 0.01), timed_record("copy", 1, 0.01)};
  records.back().role = Role::yardstick;
  EXPECT_THAT(choose_finalists(contests_of(records).at(0)), IsEmpty());
  records[1].outcome.metrics["time_low"] = 1.03;
  records[1].device.uuid = "another card";
  EXPECT_THAT(choose_finalists(contests_of(records).at(0)),
              ElementsAre(::testing::Field(&Summary::position, 0), ::testing::Field(&Summary::position, 1)));
}

TEST_F(Turns, APlayoffFindsTheWinnerThatTheFirstTimesHid) {
  const std::vector<Record> records =
      after_playoff({timed_record("a", 1e-3, 2e-5), timed_record("b", 1.01e-3, 2e-5), timed_record("c", 1.02e-3, 2e-5)},
                    {{"a", 1.01e-3}, {"b", 0.99e-3}, {"c", 1.02e-3}});
  EXPECT_THAT(firsts(records), ElementsAre("b"));
  EXPECT_NEAR(records[0].playoff.value_or(PlayoffResult{}).ratio, 1.02, 0.005);
  EXPECT_EQ(records[1].outcome.samples.size(), 30U);
  EXPECT_THAT(choose_finalists(contests_of(records).at(0)), IsEmpty());
}

TEST_F(Turns, ACaseThatRanBeforeTheClockFellGainsNothing) {
  std::vector<Record> records{at_clock(timed_record("0", 1.36e-3, 3e-6), 1.98e9)};
  std::map<std::string, double> times{{"0", 1.55e-3}};
  for (int i = 1; i < 12; ++i) {
    records.push_back(at_clock(timed_record(std::to_string(i), 1.5e-3 + i * 1e-6, 6e-5), 1.7e9));
    times[std::to_string(i)] = 1.55e-3;
  }
  drift = 1e-4;
  noise = 0.02;
  for (int i = 0; i < 20; ++i) {
    const std::vector<Record> decided = after_playoff(records, times);
    EXPECT_GE(firsts(decided).size(), 4U);
    EXPECT_GT(decided.front().outcome.metric("time"), 1.5e-3);
  }
}

TEST_F(Turns, TheWinnerIsAFinalistAndAThrottledCaseCanEarnAPlace) {
  std::vector<Record> records{at_clock(timed_record("late", 1.1e-3, 1e-5), 1.2e9)};
  std::map<std::string, double> times{{"late", 1.1e-3}};
  for (int i = 0; i < 12; ++i) {
    records.push_back(at_clock(timed_record(std::to_string(i), 1e-3 + i * 1e-7, 1e-5), 2e9));
    times[std::to_string(i)] = 1.2e-3;
  }
  const std::vector<Record> decided = after_playoff(records, times);
  EXPECT_EQ(contests_of(decided).at(0).best->labels->variant, "late");
}

TEST_F(Turns, TheFirstReleasesRecordsGetNoPlayoff) {
  std::vector<Record> records{timed_record("a", 1, 0.01), timed_record("b", 1, 0.01)};
  records.back().method = "";
  EXPECT_THAT(choose_finalists(contests_of(records).at(0)), IsEmpty());
}

TEST_F(Turns, EqualCasesSeldomGiveASoleWinnerWhateverDrifts) {
  drift = 0.001;
  noise = 0.01;
  int sole_winners = 0;
  for (int i = 0; i < 200; ++i) {
    const std::vector<Record> records =
        after_playoff({timed_record("a", 1e-3, 2e-5), timed_record("b", 1e-3, 2e-5)}, {{"a", 1e-3}, {"b", 1e-3}});
    sole_winners += firsts(records).size() == 1 ? 1 : 0;
  }
  EXPECT_LE(sole_winners, 6);
}

TEST_F(Turns, APlayoffNoLongerDecidesOnceItsContestHasChangedOrIfItIsTorn) {
  const std::vector<Record> decided =
      after_playoff({timed_record("a", 1e-3, 3e-5), timed_record("b", 1e-3, 3e-5)}, {{"a", 1e-3}, {"b", 1.02e-3}});
  ASSERT_THAT(firsts(decided), ElementsAre("a"));
  std::vector<Record> grown = decided;
  grown.push_back(timed_record("c", 5e-3));
  EXPECT_THAT(firsts(grown), ElementsAre("a", "b"));
  std::vector<Record> torn = decided;
  torn.front().playoff.reset();
  EXPECT_THAT(firsts(torn), ElementsAre("a", "b"));
}

TEST_F(Turns, ALiveComparisonCatchesTwoPercentThroughDriftAndRaisesFewFalseAlarms) {
  drift = 2e-4;
  noise = 0.008;
  EXPECT_GE(alarms_at(0.02), 95);
  EXPECT_LE(alarms_at(0), 2);
}

TEST_F(Turns, APairThatCannotBeTimedAgainIsLeftAsStored) {
  Match match;
  judge_live(match, {{}, {.last = {.status = Status::skipped, .message = "CUDA_LAUNCH_BLOCKING is set"}}}, 0.01);
  EXPECT_EQ(match.change, Change::same);
  EXPECT_EQ(match.remark, "as stored, since the new case is skipped here: CUDA_LAUNCH_BLOCKING is set");
}

TEST_F(Turns, ACaseThatIsNowWrongEndsTheTurnsAndHasBroken) {
  const Record old = timed_record("old", 1);
  int calls = 0;
  Match match{.earlier_run = 2};
  judge_live(match,
             take_turns({&old, &old}, live_limits({}, 0.01),
                        [&](size_t side, const Turn& /*turn*/) {
                          ++calls;
                          return side == 0 ? Outcome{.samples = {1}}
                                           : Outcome{.status = Status::wrong, .message = "at index 3"};
                        }),
             0.01);
  EXPECT_EQ(calls, 2);
  EXPECT_EQ(match.change, Change::broken);
  EXPECT_EQ(match.earlier_run, 2U);
  EXPECT_EQ(match.remark, "the new case is wrong here: at index 3");
}

TEST_F(Turns, TheFinalistsTimesAgreeWithTheirRanks) {
  std::vector<Record> records{timed_record("a", 1e-3, 9e-5), timed_record("b", 1.09e-3, 9e-5)};
  for (Record& record : records) record.outcome.samples.assign(200, time_of(record).median);
  const std::vector<Record> decided = after_playoff(records, {{"a", 1.05e-3}, {"b", 1e-3}});
  EXPECT_EQ(contests_of(decided).at(0).entries.front().summary->labels->variant, "b");
  EXPECT_THAT(firsts(decided), ElementsAre("b"));
  EXPECT_NEAR(time_of(decided[0]).median / time_of(decided[1]).median, 1.05, 0.005);
}

TEST_F(Turns, ACaseWhoseClockReadLowDoesNotTieFromFarDown) {
  EXPECT_THAT(firsts({at_clock(timed_record("a", 1, 0.01), 2e9), at_clock(timed_record("b", 1.1, 0.01), 2e9),
                      at_clock(timed_record("slow clock", 1.3, 0.4), 1.2e9)}),
              ElementsAre("a"));
}

TEST_F(Turns, ACaseThatFellBackToEventsMeetsItsRivalsTimeBetweenEvents) {
  Record in_graph = timed_record("in a graph", 2e-6);
  in_graph.outcome.metrics.insert({{events_time_metric, 6e-6}, {"bandwidth", 3e9}});
  in_graph.outcome.samples = {2e-6};
  EXPECT_EQ(contests_of({in_graph}).at(0).best->time.median, 2e-6);
  const Contest contest = contests_of({in_graph, timed_record("fell back", 5e-6)}).at(0);
  EXPECT_EQ(contest.best->labels->variant, "fell back");
  const Outcome read = contest.entries.back().summary->read().outcome;
  EXPECT_EQ(read.metric("time"), 6e-6);
  EXPECT_EQ(read.metric(unranked_time_metric), 2e-6);
  EXPECT_THAT(read.samples, ElementsAre(2e-6));
  EXPECT_DOUBLE_EQ(read.metrics.at("bandwidth"), 1e9);
}

}  // namespace
}  // namespace warpsweep::test
