#include "worker/case_runner.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "binary/object_file.hpp"
#include "build/source.hpp"
#include "described/launch.hpp"
#include "measure/trials.hpp"
#include "model/text.hpp"
#include "python/interpreter.hpp"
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
    if (!is_finding(outcome.cause)) outcome.cause = EndCause::other_finding;
  }
}

// What is different in a trial, for the start of its message. `fenced` is the label of the fenced buffer, if only one
// is.
std::string conditions_of(const Trial& trial, const Case& which, const Described* described, const Measure& measure,
                          const std::string& fenced) {
  const Alteration& alteration = trial.alteration;
  if (trial.is_disturbed) return "with warps delayed at random and shared memory poisoned, ";
  if (alteration.fence != Fence::none) {
    return fmt::format("with the {} of {} against an unmapped page and poison around it, ",
                       fence_names.at(size_t(alteration.fence)), fenced.empty() ? "each buffer" : fenced);
  }
  if (alteration.contents && described != nullptr)
    return "with " + contents_text({*described, which}, *alteration.contents) + ", ";
  return alteration.has_other_seed ? fmt::format("with the inputs of measure.seed={}, ", measure.seed + 1) : "";
}

std::vector<Replacement> replacements_in(const std::vector<std::string>& cubins) {
  return transformed(cubins, [](const std::string& cubin) {
    return Replacement{cubin, names_of(ObjectFile(cubin).variables())};
  });
}

}  // namespace

CaseRunner::CaseRunner(Device& device, Run run, SetupListener listener)
    : device_(&device),
      run_(std::move(run)),
      listener_(std::move(listener)),
      launcher_(device),
      loader_(device, run_, launcher_.returned(), [this] { listener_(true); }),
      memory_used_at_start_(device.memory_use().used) {}

bool CaseRunner::is_fit_for(const Case& which, bool is_alone) {
  // Loaded modules and libraries take memory too, and PyTorch has many.
  const int64_t least_leak = is_within_python() ? 1 << 30 : 256 << 20;
  if (place_.is_spoiled) return false;
  if (open_ && open_->problem() != *which.problem) close_problem();
  const auto [used, total] = device_->memory_use();
  const int64_t leaked = used - (open_ ? memory_used_by_problem_ : memory_used_at_start_);
  return !loader_.holds_too_many() && (!is_alone || leaked < std::max(least_leak, total / 64));
}

Outcome CaseRunner::run(const Case& which, Purpose purpose, double drop_time) {
  return attempt(which, nullptr, purpose != Purpose::profile, [&](ReadyCase ready, Outcome& outcome) {
    ready.drop_time = drop_time;
    ready.with_other_inputs = std::bind_front(&CaseRunner::lend_other_inputs, this, std::cref(which));
    run_passes(ready, purpose, !memory_.variants_run.contains(which.variant), outcome);
    memory_.variants_run.insert(which.variant);
    const bool has_tried_graph =
        ready.measure.timer == TimerKind::graph && outcome.metric("time") && !outcome.is_ungated;
    if (has_tried_graph && !outcome.is_retimed()) place_.is_spoiled = true;
  });
}

Outcome CaseRunner::run(const Case& which, const Turn& turn) {
  return attempt(which, nullptr, false,
                 [&](const ReadyCase& ready, Outcome& outcome) { take_turn(ready, turn, outcome); });
}

Outcome CaseRunner::run(const Case& which, const Trial& trial, const std::vector<std::string>& cubins) {
  std::string fenced;
  bool has_begun = false, has_unwritten_reads = false;
  Outcome outcome = attempt(which, &trial, false, [&](const ReadyCase& ready, Outcome& found) {
    has_begun = true;
    if (const std::optional<uint64_t> number = trial.alteration.fenced_buffer) {
      if (*number >= ready.fixture.buffers().size()) throw CaseEnded(Status::skipped, "there is no such buffer");
      fenced = ready.fixture.buffers()[*number]->spec().label;
    }
    try {
      run_trial(ready, trial, replacements_in(cubins), found);
    } catch (const CannotWatch& refusal) {
      place_.is_spoiled = true;
      throw CaseEnded(Status::skipped, fmt::format("its kernels cannot be replaced: {}", refusal.what()));
    }
    has_unwritten_reads = device_->tracer() != nullptr && !device_->tracer()->notes().unwritten_reads.empty();
  });
  // Only the right answers can show whether an unwritten read matters.
  if (has_unwritten_reads && trial.alteration.has_no_answers && !trial.samples_blocks) {
    Trial judged = trial;
    judged.alteration.has_no_answers = false;
    return run(which, judged, cubins);
  }
  if (outcome.status == Status::ok) return outcome;
  // A trap lasts, so the device can tell of one that a plugin has reported as a plain failure.
  const std::optional<EndCause> trap = trap_on_device();
  if (trap) place_.is_spoiled = true;
  if (trap && outcome.status == Status::failed) outcome.cause = *trap;
  if (!trap && !has_begun && outcome.status == Status::failed) outcome.status = Status::skipped;
  outcome.message.insert(
      0, conditions_of(trial, which, loader_.recipes().described(*which.problem), run_.manifest().measure, fenced));
  return outcome;
}

std::optional<EndCause> CaseRunner::trap_on_device() const {
  try {
    device_->run([] {});
    return {};
  } catch (const CaseEnded& ended) {
    return ended.cause();
  }
}

Outcome CaseRunner::attempt(const Case& which, const Trial* trial, bool is_judging,
                            const std::function<void(const ReadyCase&, Outcome&)>& action) {
  Outcome outcome;
  try {
    const Alteration alteration = trial != nullptr ? trial->alteration : Alteration{};
    const BoundCase bound = loader_.bind(which, alteration);
    if (Tracer* tracer = device_->tracer()) {
      tracer->limit_case_to(trial != nullptr ? trial->seconds : run_.manifest().measure.timeout);
      tracer->sample_blocks(trial != nullptr && trial->samples_blocks);
      outcome.engine = "ptx";
    }
    const Shape shape = shape_of(
        bound, *device_,
        [&]() -> const OpenProblem& { return set_up(bound, alteration, trial != nullptr && trial->keeps_contents); },
        outcome);
    if (is_judging) verify_on_other_contents(which, shape);
    open_->while_prepared(bound, shape, [&](const ReadyCase& ready) { action(ready, outcome); });
    std::ranges::copy(memory_.remedy.warnings, std::back_inserter(outcome.warnings));
    outcome.also_verified_on = memory_.remedy.contents;
    loader_.complete(which, trial == nullptr && is_judging, outcome);
    for (LaunchedKernel& kernel : outcome.kernels) {
      if (trial != nullptr) continue;
      kernel.name = plain_label(kernel.name);
      kernel.ptx.clear();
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
      if (const std::string cause = loader_.likely_cause_of(which); !cause.empty()) outcome.message += "; " + cause;
    }
    if (const Described* described = loader_.recipes().described(*which.problem);
        described != nullptr && is_fault(outcome.status))
      outcome.message += about_replaced_block({*described, which});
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

// The reference runs with no fence, so that its own stray reads convict only the reference.
std::unique_ptr<OpenProblem> CaseRunner::open_problem(const Case& which, const Alteration& alteration,
                                                      KeptProblem kept) {
  const BoundCase bound = loader_.bind(which, alteration);
  const Alteration inputs{.has_other_seed = alteration.has_other_seed,
                          .contents = alteration.contents,
                          .is_jittered = alteration.is_jittered,
                          .answers_for = alteration.answers_for};
  const std::optional<Case> reference = loader_.recipes().reference_case(which);
  if (!reference || alteration.has_no_answers)
    return std::make_unique<OpenProblem>(place_, bound, alteration, std::nullopt, std::move(kept));
  std::optional<ReferenceAnswers>& answers = memory_.answers[inputs];
  // Only the cache makes a `setup` repeat itself, and the cache may have been emptied.
  const Described* described = loader_.recipes().described(*which.problem);
  if (!answers || (described != nullptr && described->description.setup)) {
    const BoundCase bound_reference = loader_.bind(*reference, inputs);
    auto opened = std::make_unique<OpenProblem>(place_, bound_reference, inputs, std::nullopt);
    answers = opened->take_answers_from(bound_reference);
    if (opened->serves(bound, alteration)) return opened;
  }
  return std::make_unique<OpenProblem>(place_, bound, alteration, answers, std::move(kept));
}

// A variant that has shown once that it reads its inputs is spared the cost of another set-up.
void CaseRunner::lend_other_inputs(const Case& which, const std::function<void(const Fixture&)>& use) {
  const Described* described = loader_.recipes().described(*which.problem);
  if (described == nullptr || described->has_answer_in_file() || memory_.tried_on_other_inputs.contains(which.variant))
    return;
  std::unique_ptr<OpenProblem> other;
  listener_(true);
  try {
    other = open_problem(which, {.has_other_seed = true, .is_jittered = true});
  } catch (const CaseEnded&) {
    // The reference may not suit such inputs, or there is no room for them.
  }
  listener_(false);
  if (other) use(other->fixture());
  memory_.tried_on_other_inputs.insert(which.variant);
}

void CaseRunner::close_problem() {
  open_with_other_contents_.reset();
  open_.reset();
}

const OpenProblem& CaseRunner::set_up(const BoundCase& bound, const Alteration& alteration, bool keeps_contents) {
  if (open_ && open_->serves(bound, alteration)) return *open_;
  Alteration at_ends = alteration;
  at_ends.fence = Fence::end;
  KeptProblem kept =
      keeps_contents && open_ && open_->serves(bound, at_ends) ? open_->give_up_contents() : KeptProblem{};
  close_problem();  // Before the listener is told, or a crash in this teardown would fail all the next problem's cases.
  listener_(true);
  const Case& which = bound.which();
  if (memory_.problem != *which.problem) memory_ = {*which.problem};
  // Answers take as much memory as the results do, and an audit goes through its contents only once.
  std::erase_if(memory_.answers, [&](const auto& entry) {
    return entry.first.contents && entry.first.contents != memory_.remedy.contents &&
           entry.first.contents != alteration.contents;
  });
  std::unique_ptr<OpenProblem> opened = open_problem(which, alteration, std::move(kept));
  if (alteration == Alteration{}) {
    const auto open_with = [&](const OtherContents& contents) { return open_problem(which, {.contents = contents}); };
    if (!memory_.has_remedy) memory_.remedy = remedy_for(*opened, which, loader_, open_with);
    memory_.has_remedy = true;
    if (memory_.remedy.contents) open_with_other_contents_ = open_with(*memory_.remedy.contents);
  }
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
    open_with_other_contents_->while_prepared(
        loader_.bind(which, {.contents = remedy.contents}), shape,
        [&](const ReadyCase& ready) { run_passes(ready, Purpose::verify, false, unused); });
  } catch (const CaseEnded& ended) {
    if (!is_fault(ended.status())) throw;
    rethrow_with("with " + remedy.contents_text + ", ", ended, "; " + join(remedy.warnings, "; "));
  }
}

}  // namespace warpsweep
