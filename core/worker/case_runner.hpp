// Running cases on a device, in this process.
#pragma once

#include <memory>
#include <set>

#include "measure/passes.hpp"
#include "worker/code_loader.hpp"

namespace warpsweep {

// Told when a problem's set-up starts (true), and when it has ended well (false).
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

 private:
  struct OpenProblem {
    Problem problem;
    const ws_benchmark* table;
    Undo settings, folder;
    Fixture fixture;
    std::unique_ptr<void, void (*)(void*)> instance;  // The plugin's own object for this problem.
    int64_t memory_used = 0;                          // On the device, just after the set-up.
  };
  // What is remembered of a problem when it is opened again: after a wrong case, or for another build of its plugin.
  struct ProblemMemory {
    Problem problem;
    std::optional<ReferenceAnswers> answers{};
    std::set<std::string> variants_run{};
  };
  using CaseAction = std::function<void(const ReadyCase&)>;

  Outcome attempt(const Case& which, const std::function<void(const ReadyCase&, Outcome&)>& action);
  [[nodiscard]] bool is_open_for(const BoundCase& bound) const;
  void set_up(const BoundCase& bound);
  void open_problem(const BoundCase& bound);
  void take_answers_from(const Case& reference);
  // Chooses the launch shape. Calls `open`, which sets the problem up, only once the variant has accepted the block.
  Shape shape_of(const BoundCase& bound, const Action& open, Outcome& outcome);
  void while_prepared(const BoundCase& bound, const Shape& shape, const CaseAction& action);

  Device* device_;
  Run run_;
  SetupListener listener_;
  Launcher launcher_;
  CodeLoader loader_;
  std::unique_ptr<OpenProblem> open_;
  ProblemMemory memory_;
  int64_t memory_used_at_start_;
  bool is_spoiled_ = false;
};

}  // namespace warpsweep
