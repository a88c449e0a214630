#include "worker/case_runner.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "build/source.hpp"
#include "described/call_code.hpp"
#include "measure/metrics.hpp"
#include "model/text.hpp"
#include "registry/abi_support.hpp"
#include "verify/wrong_result.hpp"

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

// An unwritten read is the cause of any fault that follows it, but for a race, whose own message says more.
void add_notes(Outcome& outcome, const Notes& notes) {
  if (outcome.status == Status::ok) {
    outcome.notes.assign(notes.harmless.begin(), notes.harmless.end());
    for (const std::string& read : notes.unwritten_reads)
      outcome.notes.push_back(read + ", but no result depends on it");
  } else if (is_fault(outcome.status) && !notes.unwritten_reads.empty() && outcome.cause != EndCause::shared_race) {
    outcome.message = fmt::format("{}: a store or a __syncthreads() is missing; after that, {}",
                                  *notes.unwritten_reads.begin(), outcome.message);
    outcome.cause = EndCause::other_finding;
  }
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
  if (open_ && open_->problem() != *which.problem) close_problem();
  const auto [used, total] = device_->memory_use();
  const int64_t leaked = used - (open_ ? memory_used_by_problem_ : memory_used_at_start_);
  return !place_.is_spoiled && !loader_.holds_too_many() && (!is_alone || leaked < std::max(least_leak, total / 64));
}

Outcome CaseRunner::run(const Case& which, Purpose purpose, double drop_time) {
  return attempt(which, purpose != Purpose::profile, [&](ReadyCase ready, Outcome& outcome) {
    ready.drop_time = drop_time;
    run_passes(ready, purpose, !memory_.variants_run.contains(which.variant), outcome);
    memory_.variants_run.insert(which.variant);
    const bool has_tried_graph =
        ready.measure.timer == TimerKind::graph && outcome.metric("time") && !outcome.is_ungated;
    if (has_tried_graph && !outcome.is_timed_in_graph()) place_.is_spoiled = true;
  });
}

Outcome CaseRunner::run(const Case& which, const Turn& turn) {
  return attempt(which, false, [&](const ReadyCase& ready, Outcome& outcome) { take_turn(ready, turn, outcome); });
}

Outcome CaseRunner::attempt(const Case& which, bool is_judging,
                            const std::function<void(const ReadyCase&, Outcome&)>& action) {
  Outcome outcome;
  try {
    const BoundCase bound = loader_.bind(which);
    if (Tracer* tracer = device_->tracer()) {
      tracer->limit_launches_to(run_.manifest().measure.timeout);
      outcome.engine = "ptx";
    }
    const Shape shape = shape_of(
        bound, *device_, [&]() -> const OpenProblem& { return set_up(bound); }, outcome);
    if (is_judging) verify_on_other_contents(which, shape);
    open_->while_prepared(bound, shape, [&](const ReadyCase& ready) { action(ready, outcome); });
    std::ranges::copy(memory_.remedy.warnings, std::back_inserter(outcome.warnings));
    if (const Described* described = loader_.recipes().described(*which.problem)) {
      outcome.kernel = kernel_text({*described, loader_.recipes().with_every_macro(which)});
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
    if (const auto* wrong = dynamic_cast<const WrongResult*>(&ended)) {
      if (std::isfinite(wrong->facts.worst)) outcome.metrics[worst_error_metric] = wrong->facts.worst;
      outcome.fingerprint = wrong->facts.fingerprint;
      outcome.accuracy = wrong->facts.accuracy;
      if (const std::string cause = loader_.unfilled_constant_of(which); !cause.empty())
        outcome.message += "; " + cause;
    }
    // A stray write may have reached the reference, so the next case sets the problem up afresh.
    if (ended.status() == Status::wrong) close_problem();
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
  if (Tracer* tracer = device_->tracer()) add_notes(outcome, std::exchange(tracer->notes(), {}));
  return outcome;
}

std::unique_ptr<OpenProblem> CaseRunner::open_problem(const Case& which, const std::optional<OtherContents>& other) {
  const BoundCase bound = loader_.bind(which, other);
  std::optional<ReferenceAnswers>& answers = memory_.answers[other];
  if (const std::optional<Case> reference = loader_.recipes().reference_case(which); reference && !answers) {
    const BoundCase bound_reference = loader_.bind(*reference, other);
    auto opened = std::make_unique<OpenProblem>(place_, bound_reference, std::nullopt);
    answers = opened->take_answers_from(bound_reference);
    if (opened->serves(bound)) return opened;
  }
  return std::make_unique<OpenProblem>(place_, bound, answers);
}

void CaseRunner::close_problem() {
  open_with_other_contents_.reset();
  open_.reset();
}

const OpenProblem& CaseRunner::set_up(const BoundCase& bound) {
  if (open_ && open_->serves(bound)) return *open_;
  close_problem();  // Before the listener is told, or a crash in this teardown would fail all the next problem's cases.
  listener_(true);
  const Case& which = bound.which();
  if (memory_.problem != *which.problem) memory_ = {*which.problem};
  std::unique_ptr<OpenProblem> opened = open_problem(which, {});
  if (!memory_.has_remedy) {
    memory_.remedy = remedy_for(*opened, which, loader_, std::bind_front(&CaseRunner::open_problem, this, which));
    memory_.has_remedy = true;
  }
  if (memory_.remedy.contents) open_with_other_contents_ = open_problem(which, memory_.remedy.contents);
  open_ = std::move(opened);
  memory_used_by_problem_ = device_->memory_use().used;
  listener_(false);
  return *open_;
}

void CaseRunner::verify_on_other_contents(const Case& which, const Shape& shape) {
  if (!open_with_other_contents_) return;
  const IdleRemedy& remedy = memory_.remedy;
  try {
    Outcome unused;
    open_with_other_contents_->while_prepared(loader_.bind(which, remedy.contents), shape, [&](const ReadyCase& ready) {
      run_passes(ready, Purpose::verify, false, unused);
    });
  } catch (const CaseEnded& ended) {
    if (!is_fault(ended.status())) throw;
    rethrow_with("with " + remedy.contents_text + ", ", ended, "; " + join(remedy.warnings, "; "));
  }
}

}  // namespace warpsweep
