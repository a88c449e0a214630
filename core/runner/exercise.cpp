#include "runner/exercise.hpp"

#include <cmath>

#include "registry/abi_support.hpp"
#include "runner/metrics.hpp"
#include "runner/timeline.hpp"
#include "runner/verify.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

void launch_variant(const ReadyCase& ready, const ws_launch& launch) {
  call_plugin(ready.bound.table().run, ready.instance, &launch);
}

void restore_inouts(const Scope& scope) {
  for (const Buffer* buffer : scope.buffers()) buffer->restore();
}

// Returns once the launch has finished.
void launch_afresh(const ReadyCase& ready, Poison held, bool profiled = false) {
  poison(ready.scope, BufferRole::output, held);
  restore_inouts(ready.scope);
  if (profiled) ready.device.set_profiling(true);
  try {
    ready.device.run([&] { launch_variant(ready, ready.launcher.announced(ready.shape)); });
  } catch (const CaseEnded& ended) {
    // Kernels that came before the skip have run, and the next case must not be blamed for what they did.
    if (ended.status() == Status::skipped && ready.launcher.take_main_kernel())
      verify_unharmed(ready.device, ready.scope);
    throw;
  }
  if (profiled) ready.device.set_profiling(false);
}

// Harm is looked for first: it may be the cause of a wrong output.
void verify(const ReadyCase& ready, Poison held, Outcome& outcome) {
  verify_unharmed(ready.device, ready.scope);
  const double error = verify_expectations(ready.device, ready.scope, held);
  if (!ready.scope.expectations().empty())
    outcome.metrics[worst_error_metric] = std::max(outcome.metrics[worst_error_metric], error);
  run_own_checks(ready.device, ready.scope, ready.launcher.announced(ready.shape));
}

void note_main_kernel(const ReadyCase& ready, const ws_kernel& kernel, Outcome& outcome) {
  if (ready.device.info().kind == DeviceKind::cuda)
    add_kernel_metrics(outcome, kernel, ready.device.info(), ready.device.limits());
  outcome.grid = to_dim3(kernel.grid);
  outcome.block = to_dim3(kernel.block);
  const std::optional<Launch>& asked = ready.bound.which().launch;
  if (asked && (outcome.block != ready.shape.block || (asked->grid != "auto" && outcome.grid != ready.shape.grid))) {
    outcome.warnings.emplace_back(
        "its main kernel does not take the swept shape; declare the variant with own_shape()");
  }
}

// Adding to a poison of -1 looks like a lost update, so the cause is worth one more launch.
bool is_right_from_zeros(const ReadyCase& ready) {
  Outcome ignored;
  try {
    launch_afresh(ready, Poison::zeros);
    verify(ready, Poison::zeros, ignored);
    return true;
  } catch (const CaseEnded& ended) {
    if (ended.status() == Status::failed) throw;
    return false;
  }
}

// Returns a bound on the launch's time.
double launch_first(const ReadyCase& ready, Purpose purpose, Outcome& outcome) {
  // What set-up launched is no part of the variant.
  Tracer* tracer = ready.device.tracer();
  if (tracer != nullptr) tracer->take_trace();
  ready.launcher.take_main_kernel();

  const Stopwatch launching;
  launch_afresh(ready, Poison::all_ones, purpose == Purpose::replay);
  const double seconds = launching.seconds();
  if (tracer != nullptr) add_trace_metrics(outcome, tracer->take_trace());
  if (const std::optional<ws_kernel> kernel = ready.launcher.take_main_kernel())
    note_main_kernel(ready, *kernel, outcome);
  try {
    verify(ready, Poison::all_ones, outcome);
  } catch (const CaseEnded& ended) {
    if (ended.status() != Status::wrong || purpose == Purpose::replay || !is_right_from_zeros(ready)) throw;
    throw CaseEnded(
        Status::wrong,
        std::string("right only if its outputs start as zeros, so clear them with launch.zero(): ") + ended.what());
  }
  return seconds;
}

RoundRequest request_for(const ReadyCase& ready, const ws_launch& launch, Cache cache) {
  return {.cache = cache,
          .gated = !ready.bound.variant().waits_on_host,
          .restore = [&] { restore_inouts(ready.scope); },
          .launch = [&ready, launch] { launch_variant(ready, launch); }};
}

void add_times(const ReadyCase& ready, Timer& timer, const Measure& measure, double first_launch_seconds,
               Outcome& outcome) {
  const RoundRequest request = request_for(ready, ready.launcher.quiet(ready.shape), measure.cache);
  const ws_work work = ready.scope.work();
  add_time_metrics(outcome, take_samples(timer, request, measure, first_launch_seconds), work, measure.cache,
                   ready.device.info(), work.path == WS_THROUGH_MEMORY ? 0 : ready.device.peak_link_bandwidth());
  if (ready.bound.variant().timeline) {
    outcome.timeline = take_timeline(timer, request_for(ready, ready.launcher.marked(ready.shape), measure.cache));
  }
}

void add_counters(const ReadyCase& ready, const Measure& measure, Outcome& outcome) {
  restore_inouts(ready.scope);
  try {
    outcome.metrics.merge(ready.device.count(measure.further_counters,
                                             [&] { launch_variant(ready, ready.launcher.quiet(ready.shape)); }));
  } catch (const CountersRefused& refusal) {
    outcome.warnings.push_back(std::string("no counters: ") + refusal.what());
  }
}

void launch_further(const ReadyCase& ready, const Measure& measure, double first_launch_seconds, Outcome& outcome) {
  const auto check = [&](Poison held) { verify(ready, held, outcome); };
  Timer* timer = ready.device.timer();
  try {
    if (timer != nullptr) {
      add_times(ready, *timer, measure, first_launch_seconds, outcome);
      check(Poison::all_ones);
    }
    for (const Poison held : later_poisons(ready.scope)) {
      // Work on an unknown stream, too short for sampling to notice, ends during the stall. The poison then undoes it.
      if (timer != nullptr) timer->stall(2 * suspect_overrun);
      launch_afresh(ready, held);
      check(held);
    }
  } catch (const CaseEnded& ended) {
    if (ended.status() == Status::failed) throw;
    // What has run once does apply. It has most likely leaked memory, which only a new process gets back.
    throw CaseEnded(ended.status() == Status::skipped ? Status::failed : ended.status(),
                    std::string("right at first, but on a later launch ") + ended.what());
  }
}

}  // namespace

void exercise(const ReadyCase& ready, Purpose purpose, const Measure& measure, Outcome& outcome) {
  require_judges(ready.scope);
  const double first_launch_seconds = launch_first(ready, purpose, outcome);
  if (purpose == Purpose::measure) launch_further(ready, measure, first_launch_seconds, outcome);
  for (const auto& [name, probe] : ready.scope.metrics()) {
    const double value = run_probe(ready.device, probe, ready.launcher.announced(ready.shape));
    if (std::isfinite(value)) outcome.metrics[name] = value;
  }
  if (purpose == Purpose::measure && measure.counters) add_counters(ready, measure, outcome);
  for (std::string& warning : tolerance_warnings(ready.scope)) outcome.warnings.push_back(std::move(warning));
  const std::optional<std::string> excuse = ready.scope.unverified();
  outcome.verified = !excuse;
  if (excuse) outcome.warnings.push_back("not verified: " + *excuse);
}

}  // namespace warpsweep
