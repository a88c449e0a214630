// Running cases on a device, in this process.
#pragma once

#include <memory>
#include <set>

#include "worker/idle_problems.hpp"

namespace warpsweep {

// Told when a problem's set-up starts or slow code in it is still working (true), and when it has ended well (false).
using SetupListener = std::function<void(bool setting_up)>;

// Sets up a case's problem, and then verifies and measures the case. The last problem stays open, so that its next case
// reuses the buffers. Plugin code runs in this process and may crash it; a Worker keeps its CaseRunner in a child.
class CaseRunner {
 public:
  CaseRunner(Device& device, Run run, SetupListener listener);
  CaseRunner(const CaseRunner&) = delete;
  CaseRunner& operator=(const CaseRunner&) = delete;

  // False if earlier cases have left something in this process that could affect `which`: leaked memory,
  // __device__ variables that could not be put back, or what a failed capture of a graph has left. Only a runner that
  // `is_alone` on its device can tell a leak.
  bool is_fit_for(const Case& which, bool is_alone);
  // After a `failed` outcome the device may be beyond use. Throws a UserError if the plugin cannot run here at all.
  Outcome run(const Case& which, Purpose purpose, double drop_time = HUGE_VAL);
  Outcome run(const Case& which, const Turn& turn);
  // A disturbed trial runs the kernels of `cubins`. The outcome is `skipped` if the trial cannot be made or judged.
  Outcome run(const Case& which, const Trial& trial, const std::vector<std::string>& cubins);

 private:
  // What is remembered of a problem when it is opened again: after a wrong case, or for another build of its plugin.
  struct ProblemMemory {
    Problem problem;
    std::map<Alteration, std::optional<ReferenceAnswers>> answers{};
    IdleRemedy remedy{};
    bool has_remedy = false;
    std::set<std::string> variants_run{}, tried_on_other_inputs{};
  };

  // With no `trial`, the problem is set up as the spec gives it.
  Outcome attempt(const Case& which, const Trial* trial, bool is_judging,
                  const std::function<void(const ReadyCase&, Outcome&)>& action);
  const OpenProblem& set_up(const BoundCase& bound, const Alteration& alteration, bool keeps_contents);
  std::unique_ptr<OpenProblem> open_problem(const Case& which, const Alteration& alteration, KeptProblem kept = {});
  void lend_other_inputs(const Case& which, const std::function<void(const Fixture&)>& use);
  void close_problem();
  [[nodiscard]] std::optional<EndCause> trap_on_device() const;
  void verify_on_other_contents(const Case& which, const Shape& shape);

  Device* device_;
  Run run_;
  SetupListener listener_;
  Launcher launcher_;
  Workplace place_{*device_, run_, launcher_};
  CodeLoader loader_;
  std::unique_ptr<OpenProblem> open_;
  std::unique_ptr<OpenProblem> open_with_other_contents_;  // Only for a problem whose remedy has such contents.
  ProblemMemory memory_;
  // On the device: before any problem, and just after the open problem's set-up.
  int64_t memory_used_at_start_, memory_used_by_problem_ = 0;
};

}  // namespace warpsweep
