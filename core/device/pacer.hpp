// Keeps all of a process's samples in one power state: the GPU's full clock.
#pragma once

#include <cmath>

#include "device/timer.hpp"
#include "system/host.hpp"

namespace warpsweep {

// A heavy kernel reaches the power limit after some 50 ms of launches, and the clock then falls by up to a quarter. So
// of two equal cases, the later would be the slower. The pacer has such a round taken again, with rests between
// samples.
class Pacer {
 public:
  // `read_clock` gives the multiprocessors' clock, and `sleep` lets so many seconds pass.
  Pacer(double peak_clock, std::function<double()> read_clock, std::function<void(double)> sleep);

  // `take_round(rest)` must leave the GPU idle, after each sample, for `rest` times as long as the sample took.
  Round at_full_clock(const std::function<Round(double rest)>& take_round);
  // Call with every reading of the clock.
  void note(double clock) { highest_ = std::max(highest_, clock); }
  // The clock that a light kernel runs at, as far as the readings show.
  [[nodiscard]] double full_clock() const;

 private:
  [[nodiscard]] bool is_low(double clock) const;
  void wait_for_recovery();

  double peak_clock_;
  std::function<double()> read_clock_;
  std::function<void(double)> sleep_;
  double highest_ = 0;
  double attainable_ = HUGE_VAL;  // Lowered when no rest brings the clock back, as on a card that has grown hot.
  double rest_ = 0;
  Stopwatch since_rest_changed_;
};

}  // namespace warpsweep
