#include "device/pacer.hpp"

#include <algorithm>

namespace warpsweep {
namespace {

// Under load, an H100 at its full clock reads up to 2% below it.
constexpr double least_share_of_full_clock = 0.97;
// A sample longer than this reaches the power limit by itself.
constexpr double longest_paced_sample = 0.025;
constexpr double longest_rest = 8;
// An H100's clock is back within 30 ms.
constexpr double recovery_step = 0.002;
constexpr int most_recovery_steps = 150;
// Rests halve at this interval, so that one heavy case does not slow the light ones after it.
constexpr double seconds_to_halve_rest = 1;

}  // namespace

Pacer::Pacer(double peak_clock, std::function<double()> read_clock, std::function<void(double)> sleep)
    : peak_clock_(peak_clock), read_clock_(std::move(read_clock)), sleep_(std::move(sleep)) {}

// An idle GPU reads a little above its stated peak. A GeForce really runs far above it.
double Pacer::full_clock() const { return highest_ > 1.05 * peak_clock_ ? highest_ : std::min(highest_, peak_clock_); }

bool Pacer::is_low(double clock) const {
  return clock < least_share_of_full_clock * std::min(full_clock(), attainable_);
}

void Pacer::wait_for_recovery() {
  double best = 0;
  for (int step = 0; step < most_recovery_steps; ++step) {
    sleep_(recovery_step);
    best = std::max(best, read_clock_());
    if (!is_low(best)) return;
  }
  attainable_ = best;
}

Round Pacer::at_full_clock(const std::function<Round(double)>& take_round) {
  if (since_rest_changed_.seconds() > seconds_to_halve_rest) {
    rest_ = rest_ > 1 ? rest_ / 2 : 0;
    since_rest_changed_ = {};
  }
  for (bool is_first = true;; is_first = false) {
    Round round = take_round(rest_);
    if (round.samples.empty() || round.samples.front() > longest_paced_sample || !is_low(round.sm_clock)) return round;
    if (!is_first && rest_ == longest_rest) {
      attainable_ = round.sm_clock;
      return round;
    }
    wait_for_recovery();
    // A first fall may be due to untimed launches before the round, which no longer rest would prevent.
    rest_ = std::clamp(is_first ? rest_ : 2 * rest_, 1.0, longest_rest);
    since_rest_changed_ = {};
  }
}

}  // namespace warpsweep
