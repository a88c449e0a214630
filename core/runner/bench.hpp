// Runs cases on a device, in this process. It keeps the last problem's buffers for the next case.
#pragma once

#include <map>
#include <memory>

#include "registry/library.hpp"
#include "runner/launcher.hpp"
#include "runner/scope.hpp"
#include "store/run.hpp"

namespace warpsweep {

enum class Purpose {
  measure,  // Launch and check, take samples if the device has times, then launch and check again.
  replay    // Launch and check once, marked for a profiler.
};

// Told when a problem's set-up starts (true), and when it has ended well (false).
using SetupListener = std::function<void(bool setting_up)>;

class Bench {
 public:
  Bench(Device& device, Run run, SetupListener listener);

  // After a `failed` outcome the device may be beyond use. Throws a UserError if the plugin cannot run here at all.
  Outcome run(const Case& which, Purpose purpose);

 private:
  struct OpenProblem {
    Problem problem;
    Scope scope;
    std::unique_ptr<void, void (*)(void*)> instance;  // The plugin's own object.
  };

  const Library& library_for(const Problem& problem);
  void attempt(const BoundCase& bound, Purpose purpose, Outcome& outcome);
  void open_problem(const BoundCase& bound);
  void exercise(const BoundCase& bound, const Scope& scope, const Shape& shape, Purpose purpose, Outcome& outcome);

  Device* device_;
  Run run_;
  SetupListener listener_;
  Launcher launcher_;
  std::map<std::string, Library> libraries_;
  std::unique_ptr<OpenProblem> open_;
};

}  // namespace warpsweep
