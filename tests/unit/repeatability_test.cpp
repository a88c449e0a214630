// Whether an interval holds what other runs give, on a simulated timer.
#include "measure/metrics.hpp"
#include "support/fixtures.hpp"
#include "support/simulated_timer.hpp"

namespace warpsweep::test {
namespace {

struct Repeats {
  double held = 0;        // The share of the intervals that hold the median of all the runs.
  double held_alone = 0;  // The same, had the samples been taken for independent.
  double half_width = 0;  // The mean, as a share of the time.
  double least_reach = HUGE_VAL;
  size_t warnings = 0;
};

Repeats repeat(const std::function<void(SimulatedTimer&)>& set_up, double kernels = 1) {
  constexpr size_t runs = 300;
  std::vector<Outcome> outcomes(runs, {.metrics = {{kernel_count_metric, kernels}}});
  std::vector<double> times;
  for (Outcome& outcome : outcomes) {
    SimulatedTimer timer(times.size());
    set_up(timer);
    add_time_metrics(outcome, take_samples(timer, {}, {}, timer.time), {}, {}, {});
    times.push_back(outcome.metrics.at("time"));
  }
  const double median = estimate_median(times).median;
  Repeats repeats;
  for (const Outcome& outcome : outcomes) {
    const Estimate time{outcome.metrics.at("time"), outcome.metrics.at("time_low"), outcome.metrics.at("time_high")};
    repeats.held += time.overlaps({median, median, median}) ? 1.0 / runs : 0;
    repeats.held_alone += estimate_median(outcome.samples).overlaps({median, median, median}) ? 1.0 / runs : 0;
    repeats.half_width += (time.high - time.low) / 2 / median / runs;
    repeats.least_reach = std::min({repeats.least_reach, time.high - time.median, time.median - time.low});
    repeats.warnings += outcome.warnings.size();
  }
  return repeats;
}

TEST(Repeatability, TheIntervalsOfTwoRunsOfALauncherOverlap) {
  const auto overlap = [](const Unsampled& unsampled, double one, double other) {
    return allowing_for(unsampled, {one, one, one}).overlaps(allowing_for(unsampled, {other, other, other}));
  };
  // Each pair of times is one case's, in two runs on an H100.
  EXPECT_TRUE(overlap({.kernels = 2, .is_on_default_stream = true}, 6.50e-6, 7.97e-6));
  EXPECT_TRUE(overlap({.is_on_default_stream = true, .is_ungated = true}, 15.87e-6, 17.44e-6));
  EXPECT_FALSE(overlap({.is_on_default_stream = true}, 6.50e-6, 7.20e-6));
}

TEST(Repeatability, AQuietKernelGetsANarrowInterval) {
  const Repeats repeats = repeat([](SimulatedTimer& timer) { timer.noise = 0.003; });
  EXPECT_GE(repeats.held, 0.95);
  EXPECT_LT(repeats.half_width, 0.004);
}

TEST(Repeatability, RoundsThatDifferByPlacementWidenIt) {
  const Repeats repeats = repeat([](SimulatedTimer& timer) {
    timer.noise = 0.005;
    timer.placement_spread = 0.02;
  });
  EXPECT_GE(repeats.held, 0.9);
  EXPECT_LT(repeats.held_alone, 0.75);
  EXPECT_LT(repeats.half_width, 0.025);
}

TEST(Repeatability, DriftWidensIt) {
  const Repeats repeats = repeat([](SimulatedTimer& timer) {
    timer.noise = 0.005;
    timer.drift = 0.04;
  });
  EXPECT_GE(repeats.held, 0.88);
  EXPECT_LT(repeats.held_alone, 0.75);
}

// Half the launches are 9% slower, so the median lies where there are few samples.
TEST(Repeatability, TwoTimesInAFixedCycleAreNoNoise) {
  for (const size_t period : {2U, 4U, 32U}) {
    const Repeats repeats = repeat([&](SimulatedTimer& timer) {
      timer.time = 100e-6;  // The budget then allows for all the samples that a case may take.
      timer.noise = 0.02;
      timer.delay_of = [period](size_t launch) { return launch % period < period / 2 ? 0.09 : 0; };
    });
    EXPECT_EQ(repeats.warnings, 0U) << period;
    EXPECT_GE(repeats.held, 0.95) << period;
  }
}

TEST(Repeatability, TheSameTwoTimesAtRandomAreNoise) {
  const Repeats repeats = repeat([](SimulatedTimer& timer) {
    timer.time = 100e-6;
    timer.noise = 0.02;
    timer.delay_of = [&timer](size_t /*launch*/) { return timer.normal() > 0 ? 0.09 : 0; };
  });
  EXPECT_GT(repeats.warnings, 240U);
  EXPECT_GE(repeats.held, 0.9);
}

TEST(Repeatability, ItIsNeverNarrowerThanACoarseTickWhichIsNoNoise) {
  for (const double time : {10.24e-6, 10.5e-6, 10.75e-6}) {
    const Repeats repeats = repeat([&](SimulatedTimer& timer) {
      timer.time = time;
      timer.step = 1.024e-6;
    });
    EXPECT_GE(repeats.held, 0.95) << time;
    EXPECT_GE(repeats.least_reach, 1.0239e-6) << time;
    EXPECT_EQ(repeats.warnings, 0U) << time;
  }
}

TEST(Repeatability, ItAllowsForACostOfEachKernelThatDiffersByProcess) {
  const auto set_up = [](SimulatedTimer& timer) {
    timer.time = 20e-6 + (timer.normal() > 0 ? 12 * 0.05e-6 : 0);
    timer.noise = 0.003;
  };
  EXPECT_GE(repeat(set_up, 12).held, 0.95);
  EXPECT_LT(repeat(set_up, 1).held, 0.7);
}

TEST(Repeatability, AClockThatHasFallenWidensIt) {
  EXPECT_GT(repeat([](SimulatedTimer& timer) { timer.sm_clock = 0.85e9; }).half_width, 0.04);
}

TEST(Repeatability, TheTickIsTheSmallestStepBetweenReadings) {
  EXPECT_EQ(smallest_step({96, 32, 160, 96, 128}), 32);
  EXPECT_EQ(smallest_step({1024, 1024}), 1024);
}

}  // namespace
}  // namespace warpsweep::test
