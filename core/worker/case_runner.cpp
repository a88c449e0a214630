#include "worker/case_runner.hpp"

#include <fmt/format.h>

#include <cmath>

#include "build/source.hpp"
#include "described/call_code.hpp"
#include "measure/metrics.hpp"
#include "model/text.hpp"
#include "registry/abi_support.hpp"
#include "verify/verify.hpp"

namespace warpsweep {
namespace {

// Gives the outcome's kernels and source files the names that the user knows, in place of the compiler's.
void name_places(Outcome& outcome, const std::optional<Source>& source) {
  const auto name = [&](auto& places) {
    for (auto& place : places) {
      if (place.line == 0) place.file = plain_label(place.file);
      if (source) place.file = original_path(*source, place.file);
    }
  };
  name(outcome.accesses);
  if (outcome.profile) name(outcome.profile->lines);
}

}  // namespace

CaseRunner::CaseRunner(Device& device, Run run, SetupListener listener)
    : device_(&device),
      run_(std::move(run)),
      listener_(std::move(listener)),
      launcher_(device),
      loader_(device, run_),
      memory_used_at_start_(device.memory_use().used) {}

bool CaseRunner::is_fit_for(const Case& which, bool is_alone) {
  // Loaded modules and libraries take memory too.
  constexpr int64_t least_leak = 256 << 20;
  if (open_ && open_->problem() != *which.problem) open_.reset();
  const auto [used, total] = device_->memory_use();
  const int64_t leaked = used - (open_ ? memory_used_by_problem_ : memory_used_at_start_);
  return !place_.is_spoiled && !loader_.holds_too_many() && (!is_alone || leaked < std::max(least_leak, total / 64));
}

Outcome CaseRunner::run(const Case& which, Purpose purpose, double drop_time) {
  return attempt(which, [&](ReadyCase ready, Outcome& outcome) {
    ready.drop_time = drop_time;
    run_passes(ready, purpose, !memory_.variants_run.contains(which.variant), outcome);
    memory_.variants_run.insert(which.variant);
    const bool has_tried_graph =
        ready.measure.timer == TimerKind::graph && outcome.metric("time") && !outcome.is_ungated;
    if (has_tried_graph && !outcome.is_timed_in_graph()) place_.is_spoiled = true;
  });
}

Outcome CaseRunner::run(const Case& which, const Turn& turn) {
  return attempt(which, [&](const ReadyCase& ready, Outcome& outcome) { take_turn(ready, turn, outcome); });
}

Outcome CaseRunner::attempt(const Case& which, const std::function<void(const ReadyCase&, Outcome&)>& action) {
  Outcome outcome;
  try {
    const BoundCase bound = loader_.bind(which);
    if (Tracer* tracer = device_->tracer()) {
      tracer->limit_launches_to(run_.manifest().measure.timeout);
      outcome.engine = "ptx";
    }
    const Shape shape = shape_of(
        bound, *device_, [&]() -> const OpenProblem& { return set_up(bound); }, outcome);
    open_->while_prepared(bound, shape, [&](const ReadyCase& ready) { action(ready, outcome); });
    if (const Described* described = loader_.recipes().described(*which.problem)) {
      outcome.kernel = kernel_text({*described, which});
    } else if (device_->info().kind == DeviceKind::cuda) {
      if (const auto warning = older_ptx_warning(loader_.built_for(which), device_->info().compute_capability))
        outcome.warnings.push_back(*warning);
    }
    name_places(outcome, run_.benchmark_for(*which.problem).plugin->source);
  } catch (const CaseEnded& ended) {
    outcome = {.status = ended.status(),
               .message = ended.what(),
               .cause = ended.cause(),
               .grid = outcome.grid,
               .block = outcome.block,
               .engine = outcome.engine};
    if (const auto* wrong = dynamic_cast<const WrongResult*>(&ended); wrong != nullptr && std::isfinite(wrong->worst))
      outcome.metrics[worst_error_metric] = wrong->worst;
    // A stray write may have reached the reference, so the next case sets the problem up afresh.
    if (ended.status() == Status::wrong) open_.reset();
  } catch (const std::bad_alloc&) {
    outcome = {.status = Status::failed, .message = "not enough host memory", .cause = EndCause::out_of_memory};
  } catch (const PluginUnusable& error) {
    const DeviceInfo& gpu = device_->info();
    throw UserError(
        fmt::format("the plugin `{0}` cannot run here ({1}): it was built for {2}, and this is sm_{3} with the "
                    "driver {4}; rebuild it with -DCMAKE_CUDA_ARCHITECTURES={3} (nvcc -arch=sm_{3}) and a "
                    "toolkit that the driver supports, then start a new run",
                    run_.benchmark_for(*which.problem).plugin->name, error.what(), loader_.built_for(which),
                    gpu.compute_capability, gpu.driver));
  }
  return outcome;
}

const OpenProblem& CaseRunner::set_up(const BoundCase& bound) {
  if (open_ && open_->serves(bound)) return *open_;
  open_.reset();  // Before the listener is told, or a crash in this teardown would fail all the next problem's cases.
  listener_(true);
  if (memory_.problem != *bound.which().problem) memory_ = {*bound.which().problem};
  std::unique_ptr<OpenProblem> opened;
  if (const std::optional<Case> reference = loader_.recipes().reference_case(bound.which());
      reference && !memory_.answers) {
    const BoundCase bound_reference = loader_.bind(*reference);
    opened = std::make_unique<OpenProblem>(place_, bound_reference, std::nullopt);
    memory_.answers = opened->take_answers_from(bound_reference);
    if (!opened->serves(bound)) opened.reset();
  }
  open_ = opened ? std::move(opened) : std::make_unique<OpenProblem>(place_, bound, memory_.answers);
  memory_used_by_problem_ = device_->memory_use().used;
  listener_(false);
  return *open_;
}

}  // namespace warpsweep
