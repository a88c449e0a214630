// A problem whose buffers and right answers are on the device, ready for its cases.
#pragma once

#include <memory>

#include "measure/passes.hpp"
#include "verify/idle_results.hpp"

namespace warpsweep {

// What every problem in a worker shares.
struct Workplace {
  Device& device;
  const Run& run;
  Launcher& launcher;
  bool is_spoiled = false;  // A case has left something in this process that could affect the next case.
};

// Has the benchmark set a problem up, and keeps the result until it is destroyed. Failures throw CaseEnded.
class OpenProblem {
 public:
  // `bound` is any case of the problem. `answers` are those that the reference gave when the problem was last open.
  OpenProblem(Workplace& place, const BoundCase& bound, const Alteration& alteration,
              const std::optional<ReferenceAnswers>& answers, KeptProblem kept = {});

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] bool serves(const BoundCase& bound, const Alteration& alteration) const {
    return problem_ == *bound.which().problem && table_ == &bound.table() && alteration_ == alteration;
  }
  [[nodiscard]] const Fixture& fixture() const { return fixture_; }
  [[nodiscard]] IdleResults idle_results(bool tries_own_checks) const {
    const ws_launch launch = place_->launcher.announced({});
    return find_idle_results(place_->device, fixture_, tries_own_checks ? &launch : nullptr);
  }

  KeptProblem give_up_contents() { return fixture_.give_up_contents(); }
  // Runs the reference variant, whose results become the right answers. Returns those results.
  ReferenceAnswers take_answers_from(const BoundCase& reference);
  // Prepares the case's variant, calls `action`, and releases the variant.
  void while_prepared(const BoundCase& bound, const Shape& shape, const std::function<void(const ReadyCase&)>& action);

 private:
  Workplace* place_;
  Problem problem_;
  Alteration alteration_;
  const ws_benchmark* table_;
  Undo settings_, folder_;
  Fixture fixture_;
  std::unique_ptr<void, void (*)(void*)> instance_;  // The plugin's own object for this problem.
};

// Chooses a case's launch shape, and notes the shape in `outcome`. Calls `open`, which gives the case's problem, only
// once the variant has accepted the block.
Shape shape_of(const BoundCase& bound, Device& device, const std::function<const OpenProblem&()>& open,
               Outcome& outcome);

}  // namespace warpsweep
