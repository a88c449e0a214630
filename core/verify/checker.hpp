// Launches a case from a known state, and checks what the launch did.
#pragma once

#include <cmath>

#include "registry/library.hpp"
#include "system/host.hpp"
#include "verify/carried_state.hpp"
#include "verify/findings.hpp"
#include "verify/launcher.hpp"
#include "verify/launcher_watch.hpp"

namespace warpsweep {

// A case whose problem is set up and whose variant is prepared.
struct ReadyCase {
  Device& device;
  Launcher& launcher;
  const BoundCase& bound;
  void* instance;  // The plugin's own object for the problem.
  const Fixture& fixture;
  CarriedState& carried;
  LauncherWatch& watch;
  Shape shape;
  const Measure& measure;
  Stopwatch since_start;  // Runs from the start of the case. `measure.timeout` limits this time.
  // Lends the same problem with other inputs, and its answers. Empty if there is no such problem, or no need of it.
  std::function<void(const std::function<void(const Fixture&)>&)> with_other_inputs{};
  double drop_time = HUGE_VAL;  // Once the case is surely slower than this, it gets no more samples.
};

// Every launch of a case goes through its Checker, which remembers how memory was set before the launch and how long
// launches and checks take. So it can explain a fault, and say what fits in the timeout. A fault throws CaseEnded.
class Checker {
 public:
  explicit Checker(const ReadyCase& ready) : ready_(&ready) {}

  // Each function in this group gets memory ready for a launch, and restores the inouts.

  // Poisons the outputs and the blank scratch, and puts back prepared memory that has settled (see CarriedState).
  void start_afresh(Poison outputs, Poison scratch);
  // Starts afresh with the next poison, so that successive calls cycle through all the poisons.
  void start_afresh();
  // Like `start_afresh()`, but the host does not wait for pinned outputs to be poisoned.
  void queue_fresh_start();
  // Restores the inouts. Outputs and scratch keep what the last launch wrote.
  void keep_leftovers();
  // Makes what the last launch wrote slightly wrong.
  void nudge_leftovers(bool upward, bool spares_flags);

  // Queues a quiet launch, and does not wait for it.
  void queue() { queue(ready_->launcher.quiet(ready_->shape)); }
  // Queues the launch within a timed sample, where the timer has already waited for what a launcher may need to be
  // done.
  void queue_timed(const ws_launch& launch);
  // Launches with each kernel checked against the device's limits, and waits for the launch to finish.
  void launch();
  // The same, but leaves returned results where they lie.
  void launch_without_collecting();
  // An unchecked launch, in which a variant may compile and tune itself.
  void warm_up();
  // Queues copies of the results that the last launch returned into their buffers. Each check does this first.
  void collect_results() const;

  // Checks the guards, the inputs and the results.
  void check_all();
  // Checks only the results, since harm to guards or inputs stays to be found later. A benchmark's own checks are left
  // out once they have taken too long.
  void check_results();
  void launch_and_check();
  // Judges the findings of the comparisons that were queued after each launch of a round.
  void check_round(const std::vector<Difference>& differences);

  // Whether `launches` more checked launches, and a further `seconds`, would end well within the timeout.
  [[nodiscard]] bool has_time_for(unsigned launches, double seconds = 0) const;

  [[nodiscard]] uint64_t launches() const { return launches_; }
  // The shortest time that `launch()` has taken: an upper bound on a launch's time on the device.
  [[nodiscard]] double launch_seconds() const { return launch_seconds_; }
  // The shortest time that checking the results has taken.
  [[nodiscard]] double result_check_seconds() const { return result_check_seconds_; }
  [[nodiscard]] double worst_error() const { return worst_error_; }
  // Of the first launch that passed `check_all`.
  [[nodiscard]] const std::vector<Accuracy>& accuracy() const { return accuracy_; }
  // Parts of a fault's message. `launch_text` says which launch: "on a later launch (number 5)". `start_text` says what
  // that launch found in memory, where a variant's author may not expect it.
  [[nodiscard]] std::string launch_text() const;
  [[nodiscard]] std::string start_text() const;

 private:
  void queue(const ws_launch& launch);
  Poison next_poison();
  void start_scratch_afresh(Poison scratch);
  void spoil_returned_arrays() const;
  void check_own();
  void check_expectations(bool is_survey);
  // False if this case has already tried often enough.
  bool widen_default_tolerances();
  bool launch_jittered(const Action& jitter_inputs);

  const ReadyCase* ready_;
  std::optional<Poison> output_poison_, scratch_poison_;
  bool is_nudged_ = false, is_fault_in_round_ = false;
  uint64_t launches_ = 0, turns_ = 0, own_checks_ = 0, widenings_ = 0;
  std::vector<Accuracy> accuracy_;
  double launch_seconds_ = HUGE_VAL, result_check_seconds_ = HUGE_VAL;
  double check_seconds_ = 0, own_check_seconds_ = 0, worst_error_ = 0;
};

}  // namespace warpsweep
