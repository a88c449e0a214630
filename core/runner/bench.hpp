// Runs cases on a device, in this process. It keeps the last problem's buffers for the next case.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "runner/exercise.hpp"
#include "store/run.hpp"

namespace warpsweep {

// Told when a problem's set-up starts (true), and when it has ended well (false).
using SetupListener = std::function<void(bool setting_up)>;

class Bench {
 public:
  Bench(Device& device, Run run, SetupListener listener);

  // False if earlier cases have left something in this process that could reach this one: leaked memory, or
  // __device__ variables that could not be put back.
  bool is_fit_for(const Case& which);
  // After a `failed` outcome the device may be beyond use. Throws a UserError if the plugin cannot run here at all.
  Outcome run(const Case& which, Purpose purpose);

 private:
  struct OpenProblem {
    Problem problem;
    Undo settings, folder;
    Scope scope;
    std::unique_ptr<void, void (*)(void*)> instance;  // The plugin's own object.
    std::set<std::string> variants_run{};
    int64_t memory_used = 0;  // Once it was set up.
  };

  const Library& library_for(const Problem& problem);
  void attempt(const BoundCase& bound, Purpose purpose, Outcome& outcome);
  void run_variant(const BoundCase& bound, const Shape& shape, Purpose purpose, Outcome& outcome);
  void open_problem(const BoundCase& bound);

  Device* device_;
  Run run_;
  SetupListener listener_;
  Launcher launcher_;
  std::map<std::string, Library> libraries_;
  std::unique_ptr<OpenProblem> open_;
  int64_t memory_used_at_start_;
  bool has_changed_variables_ = false;
};

}  // namespace warpsweep
