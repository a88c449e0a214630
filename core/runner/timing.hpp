// A case's timed launches, and their checks.
#pragma once

#include "runner/checker.hpp"

namespace warpsweep {

// Whether poisoning and checking each sample would change what the next one finds there.
bool checks_would_disturb_a_cache(const ReadyCase& ready);

class CaseTimer {
 public:
  CaseTimer(const ReadyCase& ready, Checker& checker, Timer& timer);

  [[nodiscard]] bool checks_each_sample() const { return checks_each_; }
  void add_times(Outcome& outcome);
  // After `add_times`. Gives a message if a launch is much quicker for finding the last one's results.
  std::optional<std::string> find_shortcut(double time);

 private:
  // It checks only the round's last launch.
  RoundRequest request(const ws_launch& launch, Cache cache, bool afresh);
  bool writes_results_from_host();
  void check_each_launch(RoundRequest& request);
  // Empty if the gate gave up.
  std::optional<double> time_once(Cache cache, bool afresh);

  const ReadyCase* ready_;
  Checker* checker_;
  Timer* timer_;
  bool checks_each_, gated_;
};

}  // namespace warpsweep
