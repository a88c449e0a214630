#include "measure/sustained_timing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpsweep {
namespace {

// Under a power limit, an H100's clock settles within half a second, and then swings about once a second.
constexpr double sample_seconds = 0.25;
constexpr size_t settling_samples = 2;
constexpr size_t samples_in_swing = 4;
// The share of the clock's fall that counts as uncertain, where a whole swing is averaged and not a moment of it.
constexpr double unsettled_share = 0.25;
constexpr double rough_sample_seconds = 0.005;

// Each sample is `launches` calls of `step`, and gives one call's share.
Round sample_loop(Timer& timer, RoundRequest request, size_t launches, const Action& step) {
  request.launch = [&] {
    for (size_t i = 0; i < launches; ++i) step();
  };
  Round round = timer.sample(request);
  for (double& time : round.samples) time /= static_cast<double>(launches);
  return round;
}

}  // namespace

Timing time_sustained(const ReadyCase& ready, Checker& checker, const Outcome& alone, bool is_rough) {
  Timer& timer = *ready.device.timer();
  const RoundRequest once{.cache = Cache::warm,
                          .gated = false,
                          .is_paced = false,
                          .restore = [] {},
                          .check_round = [](const std::vector<Difference>& /*none*/) {}};
  const Action restore = [&] { checker.keep_leftovers(); };
  const Action launch = [&] {
    restore();
    checker.queue();
  };
  const auto launches_in = [](double seconds, double each) { return static_cast<size_t>(std::ceil(seconds / each)); };
  const size_t few = launches_in(rough_sample_seconds, alone.metrics.at("time"));
  const double step = sample_loop(timer, once, few, launch).samples.front();

  RoundRequest request = once;
  request.samples = settling_samples + sample_groups;
  const size_t launches = is_rough ? few : launches_in(sample_seconds, step);
  if (!checker.has_time_for(1, static_cast<double>(request.samples * launches) * step))
    throw CannotRetime("its loop would not fit in measure.timeout");
  checker.start_afresh();
  const Round round = sample_loop(timer, request, launches, launch);
  checker.check_results();

  const auto is_inout = [](const Buffer* buffer) { return buffer->spec().role == BufferRole::inout; };
  const double restoring = std::ranges::any_of(ready.fixture.buffers(), is_inout)
                               ? sample_loop(timer, once, few, restore).samples.front()
                               : 0;
  if (restoring > 0.9 * step) throw CannotRetime("restoring its inouts takes far longer than a launch");
  Timing timing{.sm_clock = round.sm_clock, .gated = !alone.is_ungated, .was_gpu_shared = timer.is_shared()};
  for (auto first = round.samples.begin() + settling_samples;
       round.samples.end() - first >= std::ptrdiff_t{samples_in_swing}; ++first)
    timing.samples.times.push_back(std::accumulate(first, first + samples_in_swing, 0.0) / samples_in_swing -
                                   restoring);
  timing.unsampled.clock_drop = unsettled_share * (1 - round.sm_clock / timer.full_sm_clock());
  if (timing.was_gpu_shared) timing.warnings.emplace_back(shared_gpu_warning);
  return timing;
}

}  // namespace warpsweep
