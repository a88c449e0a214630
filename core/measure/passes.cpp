#include "measure/passes.hpp"

#include <cmath>

#include "measure/energy.hpp"
#include "measure/metrics.hpp"
#include "measure/remembered_answer.hpp"
#include "measure/timing.hpp"
#include "verify/diagnosis.hpp"
#include "verify/verify.hpp"
#include "verify/wrong_result.hpp"

namespace warpsweep {
namespace {

void note_main_kernel(const ReadyCase& ready, const ws_kernel& kernel, Outcome& outcome) {
  if (ready.device.info().kind == DeviceKind::cuda)
    add_kernel_metrics(outcome, kernel, ready.device.info(), ready.device.limits());
  outcome.grid = to_dim3(kernel.grid);
  outcome.block = to_dim3(kernel.block);
  const std::optional<Launch>& asked = ready.bound.which().launch;
  if (asked && !ready.bound.variant().is_launcher &&
      (outcome.block != ready.shape.block || (asked->grid != "auto" && outcome.grid != ready.shape.grid))) {
    outcome.warnings.emplace_back(
        "its main kernel does not take the swept shape; declare the variant with own_shape()");
  }
}

// A launcher's main kernel is its costliest. The swept shape is only what the launcher was offered.
void note_seen_kernels(const ReadyCase& ready, Outcome& outcome) {
  const SeenLaunch& seen = ready.watch.seen();
  outcome.grid = outcome.block = std::nullopt;
  outcome.kernels = kernels_in(seen, ready.device.limits());
  if (!seen.kernels.empty())
    note_main_kernel(ready, std::ranges::max_element(seen.kernels, {}, &SeenKernel::cost)->facts, outcome);
  if (!ready.watch.why_unseen().empty())
    outcome.warnings.push_back("its kernels could not be seen: " + ready.watch.why_unseen());
}

void launch_first(const ReadyCase& ready, Checker& checker, Purpose purpose, Outcome& outcome) {
  // What set-up launched is no part of the variant.
  Tracer* tracer = ready.device.tracer();
  if (tracer != nullptr) tracer->take_trace();
  ready.launcher.take_main_kernel();

  checker.start_afresh(Poison::all_ones, Poison::all_ones);
  if (purpose == Purpose::replay) ready.device.set_profiling(true);
  if (Timer* timer = purpose == Purpose::measure ? ready.device.timer() : nullptr) {
    outcome.metrics[kernel_count_metric] =
        static_cast<double>(timer->count_kernels([&] { checker.launch_without_collecting(); }));
  } else {
    checker.launch();
  }
  if (purpose == Purpose::replay) ready.device.set_profiling(false);
  if (tracer != nullptr) add_trace_metrics(outcome, tracer->take_trace());
  if (const std::optional<ws_kernel> kernel = ready.launcher.take_main_kernel()) {
    note_main_kernel(ready, *kernel, outcome);
  } else if (outcome.metric(kernel_count_metric) > 0.0) {
    ready.watch.ask_for_streams();
  }
  if (purpose == Purpose::replay) return checker.check_all();

  ready.carried.note_first_launch();
  try {
    checker.check_all();
  } catch (const CaseEnded& ended) {
    const auto* wrong = dynamic_cast<const WrongResult*>(&ended);
    if (ended.status() != Status::wrong || (wrong != nullptr && wrong->facts.has_advice)) throw;
    // A reference gave its answers from zeros, so that it is right from zeros says nothing about what it leaves out.
    if (wrong != nullptr && wrong->facts.is_unwritten && purpose == Purpose::verify &&
        ready.bound.variant().is_reference) {
      rethrow_with("", ended,
                   ready.fixture.is_described()
                       ? "; if that is meant, give the output a `fill`, or leave such elements out with `only`"
                       : "");
    }
    const std::string advice = advice_on_clearing(ready, checker);
    if (advice.empty()) throw;
    if (wrong != nullptr) throw WrongResult(advice + ended.what(), {wrong->facts.worst});
    rethrow_with(advice, ended);
  }
}

// Runs launches that follow a correct first launch. A fault's message then says that the case was right at first.
void as_later_launches(const Checker& checker, const Action& launches) {
  try {
    launches();
  } catch (const CaseEnded& ended) {
    if (ended.status() == Status::failed) throw;
    const std::string when = "right at first, but " + checker.launch_text() + " ";
    // A case that has run once cannot be skipped. It has most likely leaked memory, which only a new process gets back.
    if (ended.status() == Status::skipped) throw CaseEnded(Status::failed, when + ended.what(), ended.cause());
    rethrow_with(when, ended, checker.start_text());
  }
}

// A second launch shows whether prepared memory settles, and how long a launch takes once its module is loaded.
void launch_second(const ReadyCase& ready, Checker& checker) {
  checker.start_afresh(Poison::all_ones, Poison::all_ones);
  checker.launch();
  ready.carried.note_second_launch();
  checker.check_all();
}

// For a case whose samples did not already cycle through the poisons.
void launch_with_later_poisons(const ReadyCase& ready, Checker& checker) {
  for (const Poison poison : later_poisons(ready.fixture)) {
    if (ready.device.timer() != nullptr && !checker.has_time_for(1)) return;
    checker.start_afresh(poison, poison);
    checker.launch_and_check();
  }
}

// Prepared memory is never poisoned. So if launches change it, further nudges look for a minimum, a maximum or a flag
// that is not reset.
void launch_with_nudges(const ReadyCase& ready, Checker& checker, Outcome& outcome) {
  struct Step {
    bool upward, spares_flags;
  };
  std::vector<Step> steps{{true, true}};
  if (ready.carried.has_changed()) steps.insert(steps.end(), {{true, false}, {false, false}});
  for (const auto [upward, spares_flags] : steps) {
    if (!checker.has_time_for(1)) {
      outcome.warnings.emplace_back("too slow for every check: raise measure.timeout");
      return;
    }
    checker.nudge_leftovers(upward, spares_flags);
    checker.launch_and_check();
  }
}

// Work on a stream that never waits for the main stream may be over before a sample has begun. Here such work ends
// during the stall, and the poison then overwrites its results.
void launch_after_stall(const ReadyCase& ready, Timer& timer, Checker& checker) {
  constexpr double stall_seconds = 400e-6;
  timer.stall(stall_seconds + (ready.watch.seen().uses_own_stream ? checker.launch_seconds() : 0));
  checker.start_afresh(Poison::all_ones, Poison::all_ones);
  checker.launch_and_check();
}

bool needs_second_launch(const ReadyCase& ready) {
  return ready.carried.has_changed() ||
         (ready.device.timer() != nullptr && (ready.watch.is_due() || checks_would_disturb_a_cache(ready)));
}

void launch_further(const ReadyCase& ready, Checker& checker, std::optional<CaseTimer>& timing, Outcome& outcome) {
  Timer* timer = ready.device.timer();
  if (needs_second_launch(ready)) launch_second(ready, checker);
  if (timer == nullptr) return launch_with_later_poisons(ready, checker);
  timing.emplace(ready, checker, *timer).add_times(outcome);
  verify_unharmed(ready.device, ready.fixture);
  if (!timing->checks_each_sample()) launch_with_later_poisons(ready, checker);
  // If there is time for only one more launch, a nudge tells more.
  if (checker.has_time_for(2)) launch_after_stall(ready, *timer, checker);
}

void add_own_metrics(const ReadyCase& ready, Outcome& outcome) {
  for (const auto& [name, probe] : ready.fixture.metrics()) {
    const double value = run_probe(ready.device, probe, ready.launcher.announced(ready.shape));
    if (std::isfinite(value)) outcome.metrics[name] = value;
  }
}

void add_error_metrics(const Checker& checker, Outcome& outcome) {
  outcome.accuracy = checker.accuracy();
  if (outcome.accuracy.empty()) return;
  // An error that `matched` let off may be no share of anything.
  if (std::isfinite(checker.worst_error())) outcome.metrics[worst_error_metric] = checker.worst_error();
  outcome.metrics[mean_error_metric] = std::ranges::max(outcome.accuracy, {}, &Accuracy::mean).mean;
}

void add_counters(const ReadyCase& ready, Checker& checker, Outcome& outcome) {
  checker.keep_leftovers();
  try {
    outcome.metrics.merge(ready.device.count(ready.measure.further_counters, [&] { checker.queue(); }));
  } catch (const CountersRefused& refusal) {
    outcome.warnings.push_back(std::string("no counters: ") + refusal.what() + "; the emulator counts the same");
  }
}

void add_profile(const ReadyCase& ready, Checker& checker, Outcome& outcome) {
  if (ready.carried.has_changed()) launch_second(ready, checker);
  ProfiledLaunch found;
  try {
    found = ready.device.profile(
        ready.measure.cache, [&] { checker.keep_leftovers(); }, [&] { checker.queue(); });
  } catch (const CountersUnavailable&) {
    throw;
  } catch (const CountersRefused& refusal) {
    throw CaseEnded(Status::skipped, refusal.what());
  }
  checker.check_all();
  outcome.profile = std::move(found.profile);
  outcome.accesses = std::move(found.accesses);
}

void add_energy(const ReadyCase& ready, Checker& checker, Outcome& outcome) {
  const auto run_launches = [&](uint64_t count) {
    for (uint64_t i = 0; i < count; ++i) {
      checker.keep_leftovers();
      ready.device.queue([&] { checker.queue(); });
    }
    ready.device.run([] {});
  };
  const auto warn = [&](const std::string& why) { outcome.warnings.push_back("no energy: " + why); };
  const EnergyCounter counter = ready.device.energy_counter();
  if (!counter) return warn("the driver has no energy counter for this GPU");
  const double time = outcome.metrics.at("time");
  if (!checker.has_time_for(3, energy_pass_seconds)) return warn("it would not fit in measure.timeout");
  std::optional<Energy> energy;
  try {
    energy = measure_energy(counter, run_launches, time);
  } catch (const CaseEnded& ended) {
    if (ended.status() != Status::skipped) throw;
    return warn(ended.what());  // The variant has leaked until memory ran out.
  }
  checker.check_results();
  if (!energy) return warn("the GPU's energy counter does not move");
  outcome.metrics[joules_metric] = energy->joules;
  outcome.metrics[watts_metric] = energy->watts;
}

// A kernel with steady times needs few samples, but a data race may spoil only one launch in fifty. So the launches go
// on, untimed. A sweep has many cases of one variant, so a case after the first gets these launches only if enough of
// them fit in a short time.
void look_for_rare_faults(const ReadyCase& ready, Checker& checker, bool is_variants_first) {
  constexpr uint64_t enough_launches = 256;
  constexpr double telling_launches = 64;
  const double allowed = ready.measure.budget / (is_variants_first ? 10 : 250);
  const double missing = telling_launches - static_cast<double>(checker.launches());
  if (!is_variants_first && missing * (checker.launch_seconds() + checker.result_check_seconds()) > allowed) return;
  const Stopwatch spent;
  try {
    while (checker.launches() < enough_launches && spent.seconds() + checker.launch_seconds() < allowed &&
           checker.has_time_for(1)) {
      checker.start_afresh();
      ready.device.run([&] { checker.queue(); });
      checker.check_results();
    }
  } catch (const CaseEnded& ended) {
    // A variant that leaks may run out of memory here, but has already passed every check that its verdict needs.
    if (ended.status() != Status::skipped) throw;
  }
  verify_unharmed(ready.device, ready.fixture);
}

// A plugin's own metrics are read before any nudge, which could alter the counts that they read.
void measure(const ReadyCase& ready, Checker& checker, bool is_variants_first, Outcome& outcome) {
  std::optional<CaseTimer> timing;
  as_later_launches(checker, [&] { launch_further(ready, checker, timing, outcome); });
  add_own_metrics(ready, outcome);
  if (ready.measure.counters) add_counters(ready, checker, outcome);

  std::optional<std::string> shortcut;
  as_later_launches(checker, [&] {
    launch_with_nudges(ready, checker, outcome);
    if (!timing) return;
    shortcut = timing->find_shortcut(outcome.metrics.at("time"));
    look_for_rare_faults(ready, checker, is_variants_first);
    if (ready.measure.energy && !shortcut) add_energy(ready, checker, outcome);
  });
  if (shortcut) throw CaseEnded(Status::wrong, *shortcut);
  require_fresh_answer(ready, checker);
  if (timing && ready.measure.timer != TimerKind::events) timing->retime(outcome);
}

}  // namespace

void launch_for_answers(const ReadyCase& ready) {
  Checker checker(ready);
  checker.start_afresh(Poison::zeros, Poison::zeros);
  checker.launch();
  verify_unharmed(ready.device, ready.fixture);
  ready.carried.note_first_launch();
  ready.carried.restore();
}

// A reference with a race may differ only now and then, so on a GPU it gets as many launches as fit in a short time.
void verify_reference(const ReadyCase& ready) {
  constexpr uint64_t most_launches = 16;
  constexpr double most_seconds = 0.01;
  require_judges(ready.fixture);
  Checker checker(ready);
  Outcome unused;
  launch_first(ready, checker, Purpose::verify, unused);
  if (ready.device.timer() == nullptr) return;
  if (ready.carried.has_changed()) launch_second(ready, checker);
  for (const Stopwatch spent;
       checker.launches() < most_launches && spent.seconds() + checker.launch_seconds() < most_seconds;) {
    checker.start_afresh();
    checker.launch();
    checker.check_results();
  }
}

void take_turn(const ReadyCase& ready, const Turn& turn, Outcome& outcome) {
  Timer& timer = *ready.device.timer();
  timer.move_buffers(turn.number);
  Checker checker(ready);
  launch_first(ready, checker, Purpose::measure, outcome);
  as_later_launches(checker, [&] {
    if (needs_second_launch(ready)) launch_second(ready, checker);
    CaseTimer timing(ready, checker, timer, turn);
    timing.add_times(outcome);
    if (turn.is_retimed) timing.retime(outcome);
  });
  // The turn's samples would be of another kind than the case's, which is not the variant's fault.
  if (outcome.is_ungated && !turn.is_ungated)
    throw CaseEnded(Status::skipped,
                    launches_block() ? "CUDA_LAUNCH_BLOCKING is set" : "the gate gave up, as it did not before");
  if (turn.is_retimed && !outcome.is_retimed()) throw CaseEnded(Status::skipped, outcome.warnings.back());
}

void run_passes(const ReadyCase& ready, Purpose purpose, bool is_variants_first, Outcome& outcome) {
  require_judges(ready.fixture);
  // A verdict needs a launch with each poison, and all those launches must fit in the timeout.
  if (Tracer* tracer = ready.device.tracer(); tracer != nullptr && purpose == Purpose::measure)
    tracer->limit_launches_to(ready.measure.timeout / static_cast<double>(1 + later_poisons(ready.fixture).size()));
  Checker checker(ready);
  launch_first(ready, checker, purpose, outcome);
  if (purpose == Purpose::measure) {
    measure(ready, checker, is_variants_first, outcome);
  } else if (purpose == Purpose::profile) {
    add_profile(ready, checker, outcome);
  } else {
    add_own_metrics(ready, outcome);
  }
  if (ready.bound.variant().is_launcher) note_seen_kernels(ready, outcome);
  add_error_metrics(checker, outcome);
  std::ranges::move(ready.fixture.warnings(), std::back_inserter(outcome.warnings));
  const std::optional<std::string> excuse = ready.fixture.unverified();
  outcome.verified = !excuse;
  if (excuse) outcome.warnings.push_back("not verified: " + *excuse);
}

}  // namespace warpsweep
