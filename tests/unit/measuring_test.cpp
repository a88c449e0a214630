// The measuring loop's decisions, against a timer whose readings the test chooses.
#include <unistd.h>

#include <numeric>

#include "measure/energy.hpp"
#include "measure/metrics.hpp"
#include "measure/sampling.hpp"
#include "measure/timeline.hpp"
#include "model/statistics.hpp"
#include "model/text.hpp"
#include "support/fixtures.hpp"
#include "support/simulated_timer.hpp"

namespace warpsweep::test {
namespace {

struct ScriptedTimer : SimulatedTimer {
  Timing take(double precision = 0.01) {
    return take_samples(*this, {}, {.precision = precision, .budget = 100, .timeout = 1000}, 1e-3);
  }
};

TEST(Statistics, TheIntervalMatchesTheBinomialTables) {
  for (const auto& [count, low, high] : {std::tuple{6, 1, 6}, {10, 2, 9}, {16, 4, 13}, {100, 40, 61}}) {
    std::vector<double> samples(static_cast<size_t>(count));
    std::iota(samples.rbegin(), samples.rend(), 1);
    const Estimate estimate = estimate_median(samples);
    EXPECT_EQ(estimate.median, (count + 1) / 2.0);
    EXPECT_EQ(estimate.low, low);
    EXPECT_EQ(estimate.high, high);
  }
}

TEST(Statistics, IndependentSamplesHardlyEverPassForACycle) {
  SimulatedTimer source;
  size_t narrowed = 0;
  for (int run = 0; run < 1000; ++run) {
    std::vector<double> samples(256);
    std::ranges::generate(samples, [&] { return 100 + source.normal(); });
    if (estimate_median_of_series(samples).low != estimate_median(samples).low) ++narrowed;
  }
  EXPECT_LE(narrowed, 5U);
}

TEST(Sampling, AQuietKernelTakesOneRoundAndANoisyOneGoesOnUntilItIsPrecise) {
  ScriptedTimer timer;
  EXPECT_EQ(timer.take().samples.times.size(), 16U);
  timer.noise = 0.05;
  const Timing timing = timer.take();
  EXPECT_GT(timing.samples.times.size(), 64U);
  EXPECT_LE(estimate_median(timing.samples.times).precision(), 0.01);
  EXPECT_THAT(timing.warnings, IsEmpty());
}

TEST(Sampling, APrecisionOutOfReachEndsWithAWarning) {
  ScriptedTimer timer;
  timer.noise = 0.2;
  const Timing timing = timer.take(1e-6);
  EXPECT_EQ(timing.samples.times.size(), 2048U);
  EXPECT_THAT(timing.warnings, ElementsAre(HasSubstr("too noisy")));
  EXPECT_THAT(take_samples(timer, {}, {.precision = 1e-6, .budget = 1e-9}, 1e-3).warnings,
              ElementsAre(HasSubstr("measure.budget")));
}

TEST(Sampling, AVerySlowKernelStaysWithinTheTimeout) {
  ScriptedTimer timer;
  const Timing timing = take_samples(timer, {}, {.budget = 1e-9, .timeout = 60}, 10);
  EXPECT_EQ(timing.samples.times.size(), 3U);
  EXPECT_THAT(timing.warnings, ElementsAre(HasSubstr("too slow")));
}

TEST(Sampling, TheBudgetIsSpentOnlyByTheSamplesThemselves) {
  ScriptedTimer timer;
  timer.noise = 0.05;
  EXPECT_NEAR(
      static_cast<double>(take_samples(timer, {}, {.precision = 1e-6, .budget = 0.1}, 1e-3).samples.times.size()), 100,
      3);
}

TEST(Sampling, AGateThatHidesTheHostsWorkIsDropped) {
  ScriptedTimer timer;
  timer.host_seconds = 5e-3;
  EXPECT_THAT(timer.take().warnings, IsEmpty());
  timer.host_seconds = 20e-3;
  EXPECT_FALSE(timer.take().gated);
}

TEST(Sampling, OnlyAGateThatGivesUpTwiceIsDropped) {
  ScriptedTimer timer;
  timer.gate_failures = 1;
  EXPECT_THAT(timer.take().warnings, IsEmpty());
  timer.gate_failures = 99;
  EXPECT_FALSE(timer.take().gated);
}

TEST(Sampling, OnlyAnOverrunInEveryRoundFailsTheCase) {
  ScriptedTimer timer;
  timer.overrunning_rounds = 2;
  EXPECT_THAT(timer.take().warnings, IsEmpty());
  timer.overrunning_rounds = 99;
  EXPECT_THAT(error_of([&] { timer.take(); }), HasSubstr("stream of its own"));
}

TEST(Sampling, NoiseFromAnotherProcessIsNotPutDownToTheVariant) {
  ScriptedTimer timer;
  timer.noise = 0.5;
  timer.has_company = true;
  const Timing timing = timer.take();
  EXPECT_THAT(timing.warnings, ElementsAre(StartsWith("another process is using this GPU")));
  EXPECT_EQ(timing.samples.times.size(), 64U);
}

TEST(Energy, ARateRunsBetweenTheCountersStepsOnceThePowerHasSettled) {
  const std::vector<RunningTotal> steps{{0.05, 100}, {0.25, 110}, {0.5, 200}, {0.75, 300},
                                        {1, 400},    {1.25, 500}, {1.6, 600}};
  EXPECT_EQ(rate_from(steps, 0.4), 400);
  EXPECT_FALSE(rate_from(steps, 1.3));
}

TEST(Energy, ACounterThatNeverMovesGivesNothing) {
  EXPECT_FALSE(measure_energy([] { return 5.0; }, [](uint64_t /*launches*/) { usleep(1000); }, 1e-3));
}

TEST(Metrics, ATimeThatShouldNotBeTrustedGetsAWarning) {
  const auto warnings = [](double time, uint64_t bytes, Cache cache, double clock) {
    Outcome outcome;
    add_time_metrics(outcome, {{{time}}, clock, {}}, {.bytes = bytes}, {.cache = cache},
                     {.l2_bytes = 50'000'000, .peak_bandwidth = 3e12, .peak_sm_clock = 2e9});
    return outcome.warnings;
  };
  EXPECT_THAT(warnings(1e-3, 1'000'000, Cache::cold, 2e9), IsEmpty());
  EXPECT_THAT(warnings(4e-6, 1'000'000, Cache::cold, 2e9), ElementsAre(HasSubstr("cost of a launch")));
  EXPECT_THAT(warnings(1e-3, 1'000'000, Cache::warm, 2e9), ElementsAre(HasSubstr("fits in L2")));
  EXPECT_THAT(warnings(1e-3, 4'000'000'000, Cache::cold, 2e9), ElementsAre(HasSubstr("above the device's peak")));
  EXPECT_THAT(warnings(1e-3, 1'000'000, Cache::cold, 1e9), ElementsAre(HasSubstr("below its top clock")));
}

TEST(Metrics, BytesThatCrossTheLinkAreMeasuredAgainstItsPeak) {
  const auto fraction = [](uint32_t path, double link) {
    Outcome outcome;
    add_time_metrics(outcome, {{{1}}, 1, {}}, {.path = path, .bytes = 10}, {}, {.peak_bandwidth = 1000}, link);
    return outcome.metric("peak_fraction");
  };
  EXPECT_EQ(fraction(WS_THROUGH_MEMORY, 20), 0.01);
  EXPECT_EQ(fraction(WS_THROUGH_LINK, 20), 0.5);
  EXPECT_EQ(fraction(WS_THROUGH_LINK_BOTH_WAYS, 20), 0.25);
  EXPECT_FALSE(fraction(WS_THROUGH_LINK, 0));
}

TEST(Timeline, AKernelGoesByItsPlainName) {
  EXPECT_EQ(plain_label("_ZN9quicksort9move_keysIjEEvNS_5LevelIT_EE"), "move_keys");
  EXPECT_EQ(plain_label("_ZN12_GLOBAL__N_15saxpyEfPf"), "saxpy");
  EXPECT_EQ(plain_label("copy to host"), "copy to host");
}

TEST(Metrics, OccupancyNamesWhatLimitsIt) {
  const auto occupancy = [](uint32_t threads, uint32_t registers, uint64_t blocks_per_sm) {
    Outcome outcome;
    add_kernel_metrics(
        outcome,
        {.grid = {264, 1, 1}, .block = {threads, 1, 1}, .registers = registers, .blocks_per_sm = blocks_per_sm},
        {.sms = 132}, {.threads_per_sm = 2048, .blocks_per_sm = 32, .registers_per_sm = 65536});
    EXPECT_EQ(outcome.metric("waves"), 2.0 / static_cast<double>(blocks_per_sm));
    return to_text(Value(*outcome.metric("occupancy"))) + " " + outcome.occupancy_limit;
  };
  EXPECT_EQ(occupancy(256, 32, 8), "1 threads");
  EXPECT_EQ(occupancy(32, 32, 32), "0.5 blocks");
  EXPECT_EQ(occupancy(256, 64, 4), "0.5 registers");
  EXPECT_EQ(occupancy(256, 32, 2), "0.25 shared memory");
}

TEST(OlderPtx, OnlyAPluginWithNoCodeForTheGpusFamilyIsWarnedOf) {
  const auto warning = [](uint32_t gpu) {
    return older_ptx_warning("CUDA 13.0, architectures 750,800,1200", gpu).value_or("");
  };
  EXPECT_THAT(warning(90), AllOf(HasSubstr("PTX for sm_80"), HasSubstr("ARCHITECTURES=90")));
  for (const uint32_t gpu : {75U, 89U, 121U}) EXPECT_EQ(warning(gpu), "") << gpu;
  EXPECT_FALSE(older_ptx_warning("a C compiler 750", 90));
}

}  // namespace
}  // namespace warpsweep::test
