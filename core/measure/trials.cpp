#include "measure/trials.hpp"

#include "verify/gross_error.hpp"
#include "verify/verify.hpp"
#include "verify/wrong_result.hpp"

namespace warpsweep {
namespace {

void judge_altered(const ReadyCase& ready, const Trial& trial) {
  verify_unharmed(ready.device, ready.fixture);
  if (!trial.has_extreme_contents) run_own_checks(ready.device, ready.fixture, ready.launcher.announced(ready.shape));
  require_no_gross_error(ready, trial);
}

// Another order of atomic additions rounds differently, and so does the emulator, which a tight tolerance may not have
// allowed for.
bool passes_nearly(Checker& checker) {
  constexpr double most_tolerances = 4;
  try {
    checker.check_results();
    return true;
  } catch (const WrongResult& wrong) {
    if (wrong.facts.worst > most_tolerances) throw;
    return false;
  }
}

// The emulator fills shared memory with three poisons in turn, which show whether an unwritten read matters.
void launch_with_each_shared_poison(Checker& checker) {
  passes_nearly(checker);
  for (int launch = 1; launch < 3; ++launch) {
    checker.start_afresh();
    checker.launch();
    passes_nearly(checker);
  }
}

// The ordinary tolerance serves only if the undisturbed launch, which has just been made, meets it on these inputs.
void launch_disturbed(const ReadyCase& ready, Checker& checker, const Trial& trial, KernelSwap& swap) {
  constexpr int fewest_launches = 2, most_launches = 32;
  constexpr double most_seconds = 0.02;
  bool meets_tolerance = true;
  try {
    checker.check_results();
  } catch (const WrongResult&) {
    meets_tolerance = false;
  }
  const Stopwatch spent;
  for (int launch = 0; launch < fewest_launches || (launch < most_launches && spent.seconds() < most_seconds);
       ++launch) {
    checker.start_afresh();
    swap.run([&] { checker.queue(ready.launcher.quiet(ready.shape)); });
    if (!meets_tolerance || !passes_nearly(checker)) require_no_gross_error(ready, trial);
  }
  verify_unharmed(ready.device, ready.fixture);
}

}  // namespace

void run_trial(const ReadyCase& ready, const Trial& trial, const std::vector<Replacement>& replacements,
               Outcome& outcome) {
  Checker checker(ready);
  checker.start_afresh(Poison::all_ones, Poison::all_ones);
  checker.launch();
  ready.carried.note_first_launch();
  if (trial.is_emulated) {
    if (!trial.alteration.has_no_answers) launch_with_each_shared_poison(checker);
  } else if (trial.is_disturbed) {
    launch_disturbed(ready, checker, trial, *ready.device.swap_kernels(replacements));
  } else {
    judge_altered(ready, trial);
  }
  if (trial.lists_kernels)
    outcome.launched = ready.device.kernels_of([&] { checker.queue(ready.launcher.quiet(ready.shape)); });
  ready.carried.restore();
}

}  // namespace warpsweep
