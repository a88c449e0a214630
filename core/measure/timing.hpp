// A case's timed launches, and their checks.
#pragma once

#include "measure/sampling.hpp"
#include "model/turns.hpp"
#include "verify/checker.hpp"

namespace warpsweep {

// Whether poisoning and checking each sample would change what the next one finds there.
bool checks_would_disturb_a_cache(const ReadyCase& ready);

class CaseTimer {
 public:
  // With a `turn`, it takes only that one's samples.
  CaseTimer(const ReadyCase& ready, Checker& checker, Timer& timer, std::optional<Turn> turn = {});

  [[nodiscard]] bool checks_each_sample() const { return checks_each_; }
  void add_times(Outcome& outcome);
  // After all else. Replaces the times with a graph's, or says why not.
  void add_graph_times(Outcome& outcome);
  // After `add_times`. Gives a message if a launch is much quicker for finding the last one's results.
  std::optional<std::string> find_shortcut(double time);

 private:
  // It checks only the round's last launch.
  RoundRequest request(const ws_launch& launch, Cache cache, bool afresh);
  Timing take(const RoundRequest& request, double launch_seconds);
  void add_metrics(Outcome& outcome, Timing timing);
  bool writes_results_from_host();
  void check_each_launch(RoundRequest& request);
  // Empty if the gate gave up.
  std::optional<double> time_once(Cache cache, bool afresh);

  const ReadyCase* ready_;
  Checker* checker_;
  Timer* timer_;
  std::optional<Turn> turn_;
  bool checks_each_, gated_;
  std::optional<bool> was_dropped_;         // Empty until it has been timed.
  std::vector<std::string> time_warnings_;  // Those that `add_times` gave.
};

}  // namespace warpsweep
