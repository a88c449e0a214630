// A case's timed launches, and their checks.
#pragma once

#include "measure/sampling.hpp"
#include "model/turns.hpp"
#include "verify/checker.hpp"

namespace warpsweep {

// Whether poisoning and checking each sample would change what the next sample finds in L2 or the host's caches.
bool checks_would_disturb_a_cache(const ReadyCase& ready);

// Times one case: decides whether to use the gate and whether to check each sample, takes the samples, and adds the
// metrics. The case must have been launched once already.
class CaseTimer {
 public:
  // With a `turn`, only that turn's few samples are taken.
  CaseTimer(const ReadyCase& ready, Checker& checker, Timer& timer, std::optional<Turn> turn = {});

  [[nodiscard]] bool checks_each_sample() const { return checks_each_; }
  void add_times(Outcome& outcome);
  // Call after all other launches. Replaces the times with those of `measure.timer`, or adds a warning that says why
  // not.
  void retime(Outcome& outcome);
  // Call after `add_times`. Returns a message if a launch is much quicker when it finds the last launch's results.
  std::optional<std::string> find_shortcut(double time);

 private:
  // Makes a request that checks only the round's last launch. `check_each_launch` adds checks of the others.
  RoundRequest request(const ws_launch& launch, Cache cache, bool afresh);
  Timing take(const RoundRequest& request, double launch_seconds);
  // Like `take`, with each launch checked if it can be.
  Timing take_checked();
  Timing take_in_graph(const Outcome& alone);
  Timing take_of_kernels(const Outcome& alone);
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
  std::optional<bool> was_dropped_;         // Empty until the case has been timed.
  std::vector<std::string> time_warnings_;  // The warnings that `add_times` gave. `retime` replaces them.
};

}  // namespace warpsweep
