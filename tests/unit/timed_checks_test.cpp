// The checks around timed launches, with the emulator behind a timer that reads the work which it counted.
#include "model/text.hpp"
#include "support/emulator.hpp"
#include "support/program.hpp"
#include "support/simulated_timer.hpp"
#include "worker/case_runner.hpp"

namespace warpsweep::test {
namespace {

class TimedEmulator final : public Device, public SimulatedTimer {
 public:
  explicit TimedEmulator(uint64_t l2_bytes) { info_.l2_bytes = l2_bytes; }

  Round sample(const RoundRequest& request) override {
    Round round{.sm_clock = 1};
    const std::vector<Comparison> comparisons = request.comparisons ? request.comparisons() : std::vector<Comparison>{};
    std::vector<Difference> found(comparisons.size());
    for (size_t i = 0; i < request.samples; ++i) {
      request.restore();
      tracer()->take_trace();
      run(request.launch);
      round.samples.push_back(1e-6 * static_cast<double>(tracer()->take_trace().basic_blocks));
      const std::vector<Difference> now = compare(comparisons);
      for (size_t k = 0; k < now.size(); ++k) found[k] = found[k].first ? found[k] : now[k];
      if (request.check_each) request.check_each();
    }
    request.check_round(found);
    checks_each_sample = checks_each_sample && (request.samples == 1 || request.check_each || !found.empty());
    return round;
  }
  Timer* timer() override { return this; }
  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  [[nodiscard]] const DeviceLimits& limits() const override { return inner_->limits(); }
  [[nodiscard]] int ordinal() const override { return 0; }
  double peak_link_bandwidth() override { return 0; }
  Allocation allocate(MemoryKind space, uint64_t bytes) override { return inner_->allocate(space, bytes); }
  void generate(const Region& to, uint64_t size, const Generator& make) override { inner_->generate(to, size, make); }
  void fill(const Region& region, uint8_t byte) override { inner_->fill(region, byte); }
  void copy(const Region& to, const std::byte* from) override { inner_->copy(to, from); }
  void rewrite(const Rewrite& rewrite) override { inner_->rewrite(rewrite); }
  void read(void* to, const Region& from) override { inner_->read(to, from); }
  std::vector<Difference> compare(const std::vector<Comparison>& all) override { return inner_->compare(all); }
  Undo keep_settings() override { return {}; }
  MemoryUse memory_use() override { return {0, 1 << 30}; }
  void run(const Action& action) override { inner_->run(action); }
  void watch(const Action& launch, SeenLaunch& seen) override { inner_->watch(launch, seen); }
  [[nodiscard]] Stream main_stream() const override { return nullptr; }
  Stream side_stream(uint32_t /*index*/) override { return nullptr; }
  void order(Stream /*earlier*/, Stream /*later*/) override {}
  std::string encode(const TensorMap& /*map*/) override { return ""; }
  std::unique_ptr<LoadedKernel> load(const DeviceCode& /*code*/, const std::string& /*symbol*/) override { return {}; }
  Metrics count(const std::vector<std::string>& /*further*/, const Action& /*action*/) override { return {}; }
  void set_profiling(bool /*on*/) override {}
  Tracer* tracer() override { return inner_->tracer(); }

  bool checks_each_sample = true;

 private:
  Device* inner_ = &shared_emulator();
  DeviceInfo info_ = inner_->info();
};

class TimedChecks : public ProgramTest {
 protected:
  // Of the one case that these axes give.
  Outcome outcome_of(const std::string& axes, const std::string& cache, uint64_t l2_bytes,
                     const std::string& benchmark = "carrying") {
    remove_all(scratch.path() / "run");
    warpsweep({"check",
               spec("benchmark: " + benchmark + "\nsweep: {" + (benchmark == "carrying" ? "block: 64, " : "") + axes +
                    "}\nmeasure: {budget: 100s, cache: " + cache + "}"),
               "--out", "run", "--device", "emulator"});
    const auto run = warpsweep::Run::open(scratch.path() / "run");
    TimedEmulator device(l2_bytes);
    device.has_company = is_shared;
    device.placement_spread = 1;
    Outcome outcome = CaseRunner(device, run, [](bool /*setting_up*/) {}).run(CaseReader(run).at(0), Purpose::measure);
    checked_each_sample = device.checks_each_sample;
    return outcome;
  }

  static constexpr uint64_t roomy = 1 << 20, cramped = 1 << 10;
  bool checked_each_sample = false, is_shared = false;
};

TEST_F(TimedChecks, AWrongSampleIsCaughtAndSoIsAFaultRarerThanTheSamples) {
  for (const std::string check : {"false", "true"}) {
    for (const std::string one_in : {"5", "50"}) {
      const std::string axes = join({"variant: rarely_wrong", "own_check: " + check, "one_in: " + one_in}, ", ");
      for (const char* cache : {"cold", "warm"})
        EXPECT_THAT(outcome_of(axes, cache, roomy).message,
                    StartsWith("right at first, but on a later launch (number "));
      EXPECT_EQ(outcome_of(axes, "warm", cramped).status, Status::wrong);
    }
  }
}

TEST_F(TimedChecks, OneWrongSampleIsEnoughEvenIfItDoesNotComeAgain) {
  EXPECT_THAT(outcome_of("variant: wrong_once", "cold", roomy).message,
              HasSubstr("which was timed, output `out` was wrong at index 32; it did not happen again"));
}

TEST_F(TimedChecks, RoundingThatOnlyATimedLaunchShowsPassesAndAFaultThereDoesNot) {
  EXPECT_THAT(outcome_of("extra: 0", "cold, tolerance: {rtol: 1e-6}", roomy, "unsteady").message,
              HasSubstr("which was timed"));
  EXPECT_EQ(outcome_of("extra: 0", "cold", roomy, "unsteady").message, "");
  EXPECT_THAT(outcome_of("extra: 0.1", "cold", roomy, "unsteady").message, HasSubstr("which was timed"));
}

TEST_F(TimedChecks, UnderColdEverySampleIsCheckedHoweverLarge) {
  EXPECT_TRUE(outcome_of("variant: honest", "cold", cramped).verified);
  EXPECT_TRUE(checked_each_sample);
}

TEST_F(TimedChecks, HonestVariantsPassWhetherOrNotEachSampleStartsAfresh) {
  for (const std::string variant :
       {"overwrites_cleared_scratch", "cleans_up", "counts_with_the_host", "passes_through_a_variable"}) {
    for (const uint64_t l2_bytes : {roomy, cramped})
      EXPECT_EQ(outcome_of("variant: " + variant, "warm", l2_bytes).message, "");
  }
}

TEST_F(TimedChecks, AnElementThatOnlyALaterPoisonShowsUnwrittenIsCalledSo) {
  EXPECT_THAT(outcome_of("variant: unwritten", "cold", roomy, "nans").message, HasSubstr("was not written at index 3"));
}

TEST_F(TimedChecks, WithNoGraphsOrEnergyCounterACaseKeepsItsTimeAndSaysWhy) {
  const Outcome outcome = outcome_of("variant: honest", "cold, timer: graph, energy: true", roomy);
  EXPECT_TRUE(outcome.verified && outcome.metric("time") && !outcome.is_retimed());
  EXPECT_THAT(outcome.warnings, AllOf(Contains("no energy: the driver has no energy counter for this GPU"),
                                      Contains("timed between events, and not in a graph: this timer has no graphs")));
}

TEST_F(TimedChecks, NoTimeOnASharedGpuProvesAShortcut) {
  is_shared = true;
  const Outcome outcome = outcome_of("variant: checks_what_it_keeps, rounds: 20", "cold", roomy);
  EXPECT_EQ(outcome.status, Status::ok);
  EXPECT_THAT(outcome.warnings, Contains(shared_gpu_warning));
  EXPECT_TRUE(outcome.was_gpu_shared);
}

TEST_F(TimedChecks, AShortcutThatOnlyItsTimeShowsIsWrong) {
  for (const auto& [cache, l2_bytes] : {std::pair{"cold", roomy}, {"warm", roomy}, {"warm", cramped}}) {
    EXPECT_THAT(outcome_of("variant: checks_what_it_keeps, rounds: 20", cache, l2_bytes).message,
                StartsWith("it skips work that an earlier launch did"));
  }
}

}  // namespace
}  // namespace warpsweep::test
