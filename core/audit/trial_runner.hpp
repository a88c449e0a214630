// What all the audits of a run share: the builds, the emulations, and the one loop that waits for them.
#pragma once

#include "audit/disturbed_code.hpp"
#include "audit/emulations.hpp"

namespace warpsweep {

// While it waits for a worker's trial, this keeps the compilers and the emulator busy. The run must outlive it.
class TrialRunner {
 public:
  explicit TrialRunner(const Run& its_run) : run(its_run) {}

  // Makes the trial on this worker, and waits for the reply.
  Reply reply_to(Worker& worker, const Case& which, const Trial& trial, const std::vector<std::string>& cubins = {});
  void wait_until(const std::function<bool()>& is_done);

  const Run& run;
  const Recipes recipes = Recipes::of(run);
  BuildAhead builds{run, {}};
  Emulations emulations{run, builds};
  CodeDisturber disturber{run};

 private:
  double wait_briefly(std::vector<Channel*> channels);

  Stopwatch since_wait_;
};

// Whether a trial's reply shows a fault of the variant, and not that the trial could not be made or judged.
bool shows_fault(const Reply& reply);

}  // namespace warpsweep
