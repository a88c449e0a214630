// The `emulator` pass, which runs a GPU's case on the emulator.
#pragma once

#include "audit/case_audit.hpp"
#include "audit/trial_runner.hpp"

namespace warpsweep {

// The pass for one case. It has up to two emulations: a whole launch, at the case's own size or at the spec's small
// one; and, for a described benchmark that is too large to run whole, a few blocks at its own size. The arguments of
// the constructor must outlive this object.
class EmulatorPass {
 public:
  EmulatorPass(TrialRunner& runner, CaseAudit& audit, const Spec& spec)
      : runner_(&runner), audit_(&audit), spec_(&spec) {}

  // Queues the emulations, on these contents. A second call replaces the first.
  void start(const std::optional<OtherContents>& contents);
  [[nodiscard]] bool has_ended() const;
  // Call once the emulations and the other passes have ended. After another pass's conviction, this only adds the
  // source line to the message.
  void judge();

 private:
  [[nodiscard]] bool is_resized(const Emulation& emulation) const;
  // Whether the finding holds for the case's own size too. That may take a trial on the GPU.
  bool confirm_finding(const Emulation& emulation);
  void judge_whole();

  TrialRunner* runner_;
  CaseAudit* audit_;
  const Spec* spec_;
  const Emulation* whole_ = nullptr;
  const Emulation* sample_ = nullptr;
  std::string why_not_;  // Why there is no whole emulation.
  bool is_avoidable_ = true;
};

}  // namespace warpsweep
