// Keeping samples at the full clock, on a simulated GPU with a power limit.
#include "device/pacer.hpp"

#include <gtest/gtest.h>

namespace warpsweep::test {
namespace {

// The clock falls in a round that rests less than `needed_rest`, and is back after `recovery` seconds of sleep.
class Pacing : public ::testing::Test {
 protected:
  static constexpr double peak = 2e9;

  Pacing() { pacer.note(1.02 * peak); }

  Round take() {
    return pacer.at_full_clock([this](double rest) {
      ++rounds;
      if (rest < needed_rest) sleep_owed = recovery;
      return Round{.samples = {seconds_at_peak * peak / clock()}, .sm_clock = clock()};
    });
  }
  [[nodiscard]] double clock() const { return sleep_owed > 0 ? 0.75 * peak : 0.985 * peak; }

  double needed_rest = 0, recovery = 0.03, seconds_at_peak = 1e-3;
  double sleep_owed = 0, slept = 0;
  int rounds = 0;
  Pacer pacer{peak, [this] { return clock(); },
              [this](double seconds) {
                sleep_owed -= seconds;
                slept += seconds;
              }};
};

TEST_F(Pacing, ALightKernelNeverWaits) {
  take();
  EXPECT_EQ(rounds, 1);
  EXPECT_EQ(slept, 0);
}

TEST_F(Pacing, AHeavyKernelIsTimedAtTheFullClockAndItsRestIsRemembered) {
  needed_rest = 3;
  EXPECT_EQ(take().sm_clock, 0.985 * peak);
  rounds = 0;
  EXPECT_EQ(take().sm_clock, 0.985 * peak);
  EXPECT_EQ(rounds, 1);
}

TEST_F(Pacing, AClockThatStaysDownIsWaitedForOnce) {
  sleep_owed = 1e9;
  for (int i = 0; i < 10; ++i) EXPECT_EQ(take().sm_clock, 0.75 * peak);
  EXPECT_LT(slept, 0.31);
  EXPECT_EQ(rounds, 11);
}

TEST_F(Pacing, AKernelThatNoRestHelpsIsGivenUpOn) {
  needed_rest = 100;
  EXPECT_EQ(take().sm_clock, 0.75 * peak);
  rounds = 0;
  take();
  EXPECT_EQ(rounds, 1);
}

TEST_F(Pacing, ALongLaunchIsNotTimedAgain) {
  needed_rest = 1;
  seconds_at_peak = 0.2;
  take();
  EXPECT_EQ(rounds, 1);
}

}  // namespace
}  // namespace warpsweep::test
