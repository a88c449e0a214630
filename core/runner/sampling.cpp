#include "runner/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "model/statistics.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

constexpr size_t fewest_samples = 3;
constexpr size_t most_samples = 2048;
constexpr size_t largest_round = 128;

// A short kernel's first round is longer than the interval needs: samples are cheap, and its noise is not.
constexpr size_t usual_first_round = 16;
constexpr double first_round_seconds = 0.02;

// Work left on a stream that the runner does not know cannot be timed. With no gate, the host's own delays look the
// same. Either may be a hiccup, so an overrun must show in several rounds running.
constexpr double least_gated_overrun = 1.5e-6;
constexpr double least_ungated_overrun = 20e-6;
constexpr size_t rounds_to_prove_overrun = 4;

size_t clamped(double samples, size_t least, size_t most) {
  return static_cast<size_t>(std::clamp(samples, static_cast<double>(least), static_cast<double>(most)));
}

// Queuing a kernel may take the host a few times as long as running it takes the GPU. Far more than that is work.
bool hides_host_work(const Round& round) {
  return round.samples.size() >= fewest_samples && round.host_seconds > 2e-4 + 10 * std::ranges::max(round.samples);
}

// A gate that gives up once may have met a stall of the host's. Twice, it is the variant's doing; and a slow variant
// has no time for a second try.
Round sample_round(Timer& timer, RoundRequest& request, Timing& timing) {
  const Stopwatch trying;
  for (int tries = 0; tries < 2 && trying.seconds() < 2; ++tries) {
    Round round = timer.sample(request);
    if (!request.gated || (!round.samples.empty() && !hides_host_work(round))) return round;
  }
  request.gated = false;
  timing.samples.clear();
  timing.warnings.emplace_back(
      "timed with no gate, so launch delays count: it waits or works on the host, or fills the launch queue (declare "
      "waits_on_host() to save the time spent finding that out)");
  return timer.sample(request);
}

}  // namespace

Timing take_samples(Timer& timer, RoundRequest request, const Measure& measure, double first_launch_seconds) {
  Timing timing{{}, std::numeric_limits<double>::infinity(), {}};
  if (!request.gated) timing.warnings.emplace_back("timed with no gate, so launch delays count: it waits on the host");
  const double longest = measure.timeout / 4;
  const size_t affordable = clamped(longest / first_launch_seconds, fewest_samples, usual_first_round);
  request.samples = std::min(
      affordable, clamped(first_round_seconds / first_launch_seconds, fewest_samples_for_interval, usual_first_round));

  const Stopwatch spent;
  size_t rounds = 0;
  bool overruns = true;
  Estimate estimate;
  for (bool more = true; more;) {
    const Stopwatch this_round;
    const Round round = sample_round(timer, request, timing);
    timing.samples.insert(timing.samples.end(), round.samples.begin(), round.samples.end());
    timing.sm_clock = std::min(timing.sm_clock, round.sm_clock);
    overruns = overruns && round.overrun > (request.gated ? least_gated_overrun : least_ungated_overrun);
    if (overruns && ++rounds == rounds_to_prove_overrun) {
      throw CaseEnded(Status::failed,
                      "it leaves work running on a stream of its own, which cannot be timed; use launch.side(i)");
    }
    estimate = estimate_median(timing.samples);
    const size_t taken = timing.samples.size();
    const double timed = std::accumulate(timing.samples.begin(), timing.samples.end(), 0.0);
    const double each = this_round.seconds() / static_cast<double>(request.samples);
    const double samples_left =
        std::min((measure.budget - timed) / std::max(estimate.median, 1e-9), (longest - spent.seconds()) / each);
    const bool precise = taken >= fewest_samples_for_interval && estimate.precision() <= measure.precision;
    more = overruns || (!precise && samples_left > 0 && taken < most_samples);
    const size_t largest = overruns ? 1 : std::clamp<size_t>(std::min(taken, most_samples - taken), 1, largest_round);
    request.samples = clamped(samples_left, 1, largest);
  }

  if (timing.samples.size() < fewest_samples_for_interval) {
    timing.warnings.emplace_back(
        "too slow for enough samples: the interval is only their range; raise measure.budget and measure.timeout");
  } else if (estimate.precision() > measure.precision) {
    timing.warnings.push_back(fmt::format("too noisy to reach a precision of {:g}% within {}", 100 * measure.precision,
                                          timing.samples.size() >= most_samples ? "2048 samples"
                                          : spent.seconds() >= longest          ? "a quarter of measure.timeout"
                                                                                : "measure.budget"));
  }
  timing.gated = request.gated;
  return timing;
}

}  // namespace warpsweep
