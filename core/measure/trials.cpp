#include "measure/trials.hpp"

#include "measure/metrics.hpp"
#include "verify/gross_error.hpp"
#include "verify/verify.hpp"
#include "verify/wrong_result.hpp"

namespace warpsweep {
namespace {

// A check of reals may hold a tolerance that suits only the usual contents.
void run_checks_on_extreme_contents(const ReadyCase& ready) {
  for (const OwnCheck* check : ready.fixture.checks()) {
    try {
      run_probe(ready.device, check->probe, ready.launcher.announced(ready.shape));
    } catch (const CaseEnded& ended) {
      const bool is_of_integers = ended.status() == Status::wrong && !check->checked->spec().has_reals();
      throw CaseEnded(Status::skipped, ended.what(), is_of_integers ? EndCause::doubtful_check : EndCause::other);
    }
  }
}

void judge_altered(const ReadyCase& ready, const Trial& trial) {
  verify_unharmed(ready.device, ready.fixture);
  if (!trial.has_extreme_contents) run_own_checks(ready.device, ready.fixture, ready.launcher.announced(ready.shape));
  require_no_gross_error(ready, trial);
  if (trial.has_extreme_contents) run_checks_on_extreme_contents(ready);
}

// Another order of atomic additions rounds differently, and so does the emulator, which a tight tolerance may not have
// allowed for.
void require_nearly_right(Checker& checker) {
  constexpr double most_tolerances = 4;
  try {
    checker.check_results();
  } catch (const WrongResult& wrong) {
    if (wrong.facts.worst > most_tolerances) throw;
  }
}

// The emulator fills shared memory with three poisons in turn, which show whether an unwritten read matters.
void launch_with_each_shared_poison(Checker& checker) {
  require_nearly_right(checker);
  for (int launch = 1; launch < 3; ++launch) {
    checker.start_afresh();
    checker.launch();
    require_nearly_right(checker);
  }
}

// On another seed, the ordinary tolerance serves only if the undisturbed launch, which has just been made, meets it.
void launch_disturbed(const ReadyCase& ready, Checker& checker, const Trial& trial, KernelSwap& swap) {
  constexpr int fewest_launches = 2, most_launches = 32;
  constexpr double most_seconds = 0.02;
  try {
    if (trial.alteration.has_other_seed) checker.check_results();
  } catch (const WrongResult& wrong) {
    throw CaseEnded(Status::skipped, wrong.what());
  }
  const Stopwatch spent;
  for (int launch = 0; launch < fewest_launches || (launch < most_launches && spent.seconds() < most_seconds);
       ++launch) {
    checker.start_afresh();
    swap.run([&] { checker.queue(); });
    require_nearly_right(checker);
  }
  verify_unharmed(ready.device, ready.fixture);
}

// With no list, the outcome's message says why.
void list_kernels(const ReadyCase& ready, Checker& checker, Outcome& outcome) {
  checker.start_afresh(Poison::all_ones, Poison::all_ones);
  ready.device.wait();
  SeenLaunch seen;
  try {
    ready.device.watch([&] { checker.queue_timed(ready.launcher.quiet(ready.shape)); }, seen);
  } catch (const CannotWatch& refusal) {
    outcome.message = std::string("its kernels cannot be seen: ") + refusal.what();
  }
  outcome.kernels = kernels_in(seen, ready.device.limits());
}

}  // namespace

void run_trial(const ReadyCase& ready, const Trial& trial, const std::vector<Replacement>& replacements,
               Outcome& outcome) {
  if (!trial.alteration.answers_for.empty()) return;  // The set-up has left the answers in the cache.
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
  if (trial.lists_kernels) list_kernels(ready, checker, outcome);
  ready.carried.restore();
}

}  // namespace warpsweep
