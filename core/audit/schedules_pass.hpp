// The `schedules` pass, which runs a case with its warps delayed at random and its shared memory poisoned.
#pragma once

#include "audit/case_audit.hpp"
#include "audit/trial_runner.hpp"

namespace warpsweep {

// Remembers what each disturbed binary has shown, so that other problems need not try it again. The runner must
// outlive this object.
class SchedulesPass {
 public:
  explicit SchedulesPass(TrialRunner& runner) : runner_(&runner) {}

  // Starts the code's builds, if they have not been started, and returns whether all have ended.
  bool is_built(DisturbedCode& code);
  // The code must be built. `trial` gives the problem to run on.
  void judge(CaseAudit& audit, const DisturbedCode& code, const Trial& trial);

 private:
  struct Verdict {
    Conviction conviction;
    Reply reply;
  };

  Verdict try_disturbed(const CaseAudit& audit, Trial trial, const std::vector<std::string>& cubins);

  TrialRunner* runner_;
  std::map<std::string, Verdict> verdicts_;  // By the variant, its knobs and block, and the disturbed PTX.
};

}  // namespace warpsweep
