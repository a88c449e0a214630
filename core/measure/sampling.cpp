#include "measure/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/statistics.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

constexpr size_t fewest_samples = 3;
constexpr size_t most_samples = 2048;
constexpr size_t largest_round = 128;
// Past this many samples, groups of samples differ for a reason that more samples would not remove.
constexpr size_t enough_for_groups = 8 * sample_groups;

// A short kernel's first round is longer than the interval needs: samples are cheap, and its noise is not.
constexpr size_t usual_first_round = 16;
constexpr double first_round_seconds = 0.02;

// An overrun is work left on a stream that the runner does not know, which cannot be timed. With no gate, the host's
// own delays look like an overrun. Either may be a hiccup, so an overrun must show in several rounds running.
constexpr double least_gated_overrun = 1.5e-6;
constexpr double least_ungated_overrun = 20e-6;
constexpr size_t rounds_to_prove_overrun = 4;

size_t clamped(double samples, size_t least, size_t most) {
  return static_cast<size_t>(std::clamp(samples, static_cast<double>(least), static_cast<double>(most)));
}

// Queuing a kernel may take the host a few times as long as the GPU takes to run it. Far longer means host work.
bool hides_host_work(const Round& round) {
  return round.samples.size() >= fewest_samples && round.host_seconds > 2e-4 + 10 * std::ranges::max(round.samples);
}

// Spreads the request's samples over the placements, from `first` on. Under `warm`, a move disturbs the next launch, so
// that sample is discarded.
Round sample_placements(Timer& timer, RoundRequest request, size_t first, std::vector<size_t>& placements) {
  const size_t wanted = request.samples;
  const size_t parts = std::min(wanted, sample_groups);
  const size_t unused = request.cache == Cache::warm ? 1 : 0;
  Round all{.sm_clock = HUGE_VAL, .host_seconds = HUGE_VAL};
  std::vector<double> overruns;
  for (size_t part = 0; part < parts; ++part) {
    const size_t placement = (first + part) % sample_groups;
    timer.move_buffers(placement);
    request.samples = (wanted + part) / parts + unused;
    Round round = timer.sample(request);
    if (round.samples.empty()) return round;
    all.samples.insert(all.samples.end(), round.samples.begin() + static_cast<std::ptrdiff_t>(unused),
                       round.samples.end());
    placements.resize(all.samples.size(), placement);
    overruns.push_back(round.overrun);
    all.sm_clock = std::min(all.sm_clock, round.sm_clock);
    all.host_seconds = std::min(all.host_seconds, round.host_seconds);
  }
  all.overrun = estimate_median(overruns).median;
  return all;
}

// A gate that gives up once may have met a delay on the host, so the round is tried again. After a second failure, or
// the first for a slow variant, sampling starts over with no gate.
Round add_round(Timer& timer, RoundRequest& request, bool moves_buffers, Timing& timing) {
  Samples& samples = timing.samples;
  const Stopwatch trying;
  for (int tries = 1;; ++tries) {
    std::vector<size_t> placements;
    const size_t next = samples.placements.empty() ? 0 : samples.placements.back() + 1;
    Round round = moves_buffers ? sample_placements(timer, request, next, placements) : timer.sample(request);
    if (!request.gated || (!round.samples.empty() && !hides_host_work(round))) {
      samples.times.insert(samples.times.end(), round.samples.begin(), round.samples.end());
      samples.placements.insert(samples.placements.end(), placements.begin(), placements.end());
      timing.sm_clock = std::min(timing.sm_clock, round.sm_clock);
      return round;
    }
    if (tries < 2 && trying.seconds() < 2) continue;
    timing.gated = request.gated = false;
    samples = {};
  }
}

// The least distance from `time` to the end of its interval, however well the samples agree.
double least_reach(double time, double tick) { return allowing_for({tick}, {time, time, time}).high - time; }

// An interval that reaches no farther than `enough` seconds from the median also counts as precise.
bool is_precise(const Estimate& estimate, const Measure& measure, double enough) {
  return estimate.precision() <= std::max(measure.precision, 1.01 * enough / estimate.median);
}

// Returns a warning, or "" if the time is as precise as was asked.
std::string why_imprecise(Timer& timer, const Timing& timing, const Measure& measure, bool is_out_of_time) {
  const std::vector<double>& times = timing.samples.times;
  if (timing.was_gpu_shared) return shared_gpu_warning;
  if (timing.was_dropped) return dropped_warning(measure);
  if (times.size() < fewest_samples_for_interval)
    return "too slow for enough samples: the interval is only their range; raise measure.budget and measure.timeout";
  const Estimate estimate = estimate_median_of_series(times);
  if (is_precise(estimate, measure, least_reach(estimate.median, timer.tick()))) return "";
  return fmt::format("too noisy to reach a precision of {:g}% within {}", 100 * measure.precision,
                     times.size() >= most_samples ? "2048 samples"
                     : is_out_of_time             ? "a quarter of measure.timeout"
                                                  : "measure.budget");
}

}  // namespace

std::string dropped_warning(const Measure& measure) {
  return fmt::format("timed only roughly, since it is over {:g} times slower than the best (measure.drop)",
                     measure.drop);
}

bool launches_block() {
  const std::string setting = environment("CUDA_LAUNCH_BLOCKING");
  return !setting.empty() && setting != "0";
}

Timing take_few_samples(Timer& timer, RoundRequest request, size_t count) {
  Timing timing{{}, HUGE_VAL, {}, request.gated};
  const bool warms_up = request.cache == Cache::warm;
  request.samples = count + (warms_up ? 1 : 0);
  add_round(timer, request, false, timing);
  if (warms_up) timing.samples.times.erase(timing.samples.times.begin());
  timing.was_gpu_shared = timer.is_shared();
  if (timing.was_gpu_shared) timing.warnings.emplace_back(shared_gpu_warning);
  return timing;
}

Timing take_samples(Timer& timer, RoundRequest request, const Measure& measure, double first_launch_seconds,
                    double drop_time) {
  Timing timing{{}, HUGE_VAL, {}, request.gated};
  const double longest = measure.timeout / 4;
  const size_t affordable = clamped(longest / first_launch_seconds, fewest_samples, usual_first_round);
  request.samples = std::min(
      affordable, clamped(first_round_seconds / first_launch_seconds, fewest_samples_for_interval, usual_first_round));
  const size_t first_round = request.samples;
  if (first_launch_seconds > drop_time) request.samples = fewest_samples;

  const std::vector<double>& times = timing.samples.times;
  // A launch of seconds has no time to spare for warming a cache again.
  const bool moves_buffers = affordable == usual_first_round && timer.move_buffers(0);
  const Stopwatch spent;
  size_t rounds = 0;
  bool overruns = true;
  for (bool more = true; more;) {
    const Stopwatch this_round;
    const Round round = add_round(timer, request, moves_buffers, timing);
    overruns = overruns && round.overrun > (request.gated ? least_gated_overrun : least_ungated_overrun);
    if (overruns && ++rounds == rounds_to_prove_overrun) {
      throw CaseEnded(Status::failed,
                      std::string("it leaves work running on a stream of its own, which cannot be timed; join it to "
                                  "the runner's stream, or in a plugin use launch.side(i)") +
                          (timer.is_shared() ? "; or the cause is another process, which is using this GPU too" : ""));
    }
    const Estimate estimate = estimate_median_of_series(times);
    const size_t taken = times.size();
    const double timed = std::accumulate(times.begin(), times.end(), 0.0);
    const double each = this_round.seconds() / static_cast<double>(request.samples);
    const double samples_left =
        std::min((measure.budget - timed) / std::max(estimate.median, 1e-9), (longest - spent.seconds()) / each);
    const bool precise =
        taken >= fewest_samples_for_interval &&
        is_precise(taken < enough_for_groups ? estimate_from_groups(timing.samples) : estimate, measure, timer.tick());
    const bool is_short = first_launch_seconds > drop_time && taken < first_round;
    timing.was_dropped = estimate.low > drop_time && (!precise || is_short);
    more = overruns || (!timing.was_dropped && (is_short || (!precise && samples_left > 0 && taken < most_samples &&
                                                             (taken < enough_for_groups || !timer.is_shared()))));
    const size_t largest = overruns ? 1 : std::clamp<size_t>(std::min(taken, most_samples - taken), 1, largest_round);
    request.samples = !overruns && is_short ? first_round - taken : clamped(samples_left, 1, largest);
  }

  timing.was_gpu_shared = timer.is_shared();
  if (std::string warning = why_imprecise(timer, timing, measure, spent.seconds() >= longest); !warning.empty())
    timing.warnings.push_back(std::move(warning));
  timing.unsampled = {.tick = timer.tick(),
                      .clock_drop = 1 - timing.sm_clock / timer.full_sm_clock(),
                      .is_on_default_stream = request.is_on_default_stream,
                      .is_ungated = !timing.gated};
  return timing;
}

}  // namespace warpsweep
