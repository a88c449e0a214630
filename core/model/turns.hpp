// Timing several cases in turns, so that whatever drifts is the same for them all.
#pragma once

#include <functional>

#include "model/record.hpp"
#include "model/statistics.hpp"

namespace warpsweep {

// A few further samples of a case that has a time already.
struct Turn {
  uint64_t number = 0;  // It chooses where the buffers lie.
  uint64_t samples = 1;
  bool is_ungated = false, is_retimed = false;  // As the case was timed.
};

// What one case's turns have given.
struct TurnTimes {
  std::vector<double> turns;  // A time for each.
  std::vector<double> samples;
  Outcome last;  // If it is not ok, the turns ended there.
};

struct TurnLimits {
  size_t fewest = fewest_samples_for_interval, most = 0;
  double seconds = 0;  // After the fewest, no turn starts later than this.
  // Asked after each turn. Stops them early.
  std::function<bool(const std::vector<TurnTimes>&, double seconds)> is_enough{};
};

// Gives each of the records a turn, again and again, in changing orders. `time_turn` takes a record's index.
std::vector<TurnTimes> take_turns(const std::vector<const Record*>& records, const TurnLimits& limits,
                                  const std::function<Outcome(size_t index, const Turn&)>& time_turn);

// Of the first's time to the second's, turn by turn. Its interval allows for what the turns cannot sample.
Estimate paired_ratio(const TurnTimes& times, const TurnTimes& other);

}  // namespace warpsweep
