// The `inputs` and `bounds` passes, which set a case's problem up again in other ways.
#pragma once

#include "audit/case_audit.hpp"
#include "audit/trial_runner.hpp"

namespace warpsweep {

// Setting a large problem up takes far longer than launching it. So the first trial has both another seed and a fence,
// and only a fault makes it worth telling the two apart. The arguments of the constructor must outlive this object.
class AlteredProblems {
 public:
  AlteredProblems(TrialRunner& runner, CaseAudit& audit) : runner_(&runner), audit_(&audit) {}

  // The steps, in their order. Call each for all cases of a problem before the next, so that they share its set-up.
  void start_answering(const OtherContents& contents);
  void try_other_seed_and_ends();
  bool try_contents(const OtherContents& contents);  // Returns whether the case passed.
  void judge_contents(bool has_any_case_passed);
  void try_starts();

  // A trial on the problem that the last step has left set up, unless the case had trouble with that step's fence.
  [[nodiscard]] Trial last_trial() const { return trial_with(has_passed_starts_ ? Fence::start : Fence::none); }

  DisturbedCode code;  // For the `schedules` pass. The first step finds it, since that step lists the case's kernels.

 private:
  [[nodiscard]] Trial trial_with(Fence fence) const;
  bool suits(const OtherContents& contents);
  void find_code(const Outcome& listed);
  Reply reply_to(const Trial& trial);
  void judge_inputs(const Trial& trial, const Reply& reply);
  void judge_bounds(Trial trial, Reply reply);

  TrialRunner* runner_;
  CaseAudit* audit_;
  std::optional<std::pair<Trial, Reply>> unjudged_;  // Between `try_contents` and `judge_contents`.
  bool has_passed_starts_ = false;
};

// What the `inputs` pass gives the buffers that have default contents: wide values, far negative ones, and a constant.
constexpr auto extreme_contents =
    std::to_array<OtherContents>({{true, -100, 100}, {true, -300, -200}, {true, 0, 0}, {false, 7, 7}});

}  // namespace warpsweep
