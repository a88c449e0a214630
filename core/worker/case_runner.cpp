#include "worker/case_runner.hpp"

#include <fmt/format.h>

#include <cmath>

#include "build/source.hpp"
#include "described/call_code.hpp"
#include "measure/metrics.hpp"
#include "model/text.hpp"
#include "registry/abi_support.hpp"
#include "system/files.hpp"
#include "verify/verify.hpp"

namespace warpsweep {
namespace {

// Asks the variant for its grid and shared memory. The variant may skip the case here, before anything is allocated.
ws_shape wanted_shape(const BoundCase& bound, const Dim3& block) {
  ws_shape wanted{sizeof(ws_shape), {uint32_t(block.x), uint32_t(block.y), uint32_t(block.z)}, {}, 0, 0};
  call_plugin(bound.table().shape, bound.table().self, bound.abi(), &wanted);
  return wanted;
}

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
  if (open_ && open_->problem != *which.problem) open_.reset();
  const auto [used, total] = device_->memory_use();
  const int64_t leaked = used - (open_ ? open_->memory_used : memory_used_at_start_);
  return !is_spoiled_ && !loader_.holds_too_many() && (!is_alone || leaked < std::max(least_leak, total / 64));
}

Outcome CaseRunner::run(const Case& which, Purpose purpose, double drop_time) {
  return attempt(which, [&](ReadyCase ready, Outcome& outcome) {
    ready.drop_time = drop_time;
    run_passes(ready, purpose, !memory_.variants_run.contains(which.variant), outcome);
    memory_.variants_run.insert(which.variant);
    const bool has_tried_graph =
        ready.measure.timer == TimerKind::graph && outcome.metric("time") && !outcome.is_ungated;
    if (has_tried_graph && !outcome.is_timed_in_graph()) is_spoiled_ = true;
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
        bound, [&] { set_up(bound); }, outcome);
    while_prepared(bound, shape, [&](const ReadyCase& ready) { action(ready, outcome); });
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

bool CaseRunner::is_open_for(const BoundCase& bound) const {
  return open_ && open_->problem == *bound.which().problem && open_->table == &bound.table();
}

void CaseRunner::open_problem(const BoundCase& bound) {
  open_.reset();
  const Problem& problem = *bound.which().problem;
  std::unique_ptr<OpenProblem> opened(new OpenProblem{problem,
                                                      &bound.table(),
                                                      device_->keep_settings(),
                                                      keep_current_folder(),
                                                      {*device_, run_, problem, nullptr},
                                                      {nullptr, bound.table().destroy}});
  const ws_launch launch = launcher_.announced({});
  const ws_setup setup = opened->fixture.services(&launch);
  device_->run([&] {
    void* instance = nullptr;
    call_plugin(bound.table().create, bound.table().self, bound.abi(), &setup, &instance);
    opened->instance.reset(instance);
  });
  if (memory_.answers) opened->fixture.expect_answers(*memory_.answers);
  open_ = std::move(opened);
}

// Runs the reference variant and keeps its outputs as the right answers. The reference is then checked against those
// answers, starting from poisoned outputs, which shows any element that it leaves unwritten.
void CaseRunner::take_answers_from(const Case& reference) {
  const BoundCase bound = loader_.bind(reference);
  open_problem(bound);
  try {
    Outcome unused;
    const Shape shape = shape_of(
        bound, [] {}, unused);
    ReferenceAnswers answers;
    while_prepared(bound, shape, [&](const ReadyCase& ready) {
      launch_for_answers(ready);
      answers = open_->fixture.read_answers();
    });
    open_->fixture.expect_answers(answers);
    while_prepared(bound, shape, [&](const ReadyCase& ready) { run_passes(ready, Purpose::verify, false, unused); });
    memory_.answers = std::move(answers);
  } catch (const CaseEnded& ended) {
    open_.reset();
    throw CaseEnded(ended.cause() == EndCause::gpu_only ? Status::skipped : Status::failed,
                    fmt::format("the reference `{}`: {}", reference.variant, ended.what()), ended.cause());
  }
}

void CaseRunner::set_up(const BoundCase& bound) {
  if (is_open_for(bound)) return;
  open_.reset();  // Before the listener is told, or a crash in this teardown would fail all the next problem's cases.
  listener_(true);
  if (memory_.problem != *bound.which().problem) memory_ = {*bound.which().problem};
  if (const std::optional<Case> reference = loader_.recipes().reference_case(bound.which());
      reference && !memory_.answers)
    take_answers_from(*reference);
  if (!is_open_for(bound)) open_problem(bound);
  open_->memory_used = device_->memory_use().used;
  listener_(false);
}

Shape CaseRunner::shape_of(const BoundCase& bound, const Action& open, Outcome& outcome) {
  if (bound.variant().gpu_only && device_->info().kind != DeviceKind::cuda) skip_as_gpu_only();
  Shape shape;
  const std::optional<Launch>& asked = bound.which().launch;
  if (!asked) {
    open();
    return shape;
  }
  outcome.block = shape.block = read_shape(asked->block, device_->info().sms);
  require_block_fits(shape.block, device_->limits());
  const ws_shape wanted = wanted_shape(bound, shape.block);
  const Dim3 wanted_grid{wanted.grid[0], wanted.grid[1], wanted.grid[2]};
  open();
  outcome.grid = shape.grid =
      choose_grid(*asked, bound.variant().launch_kind,
                  wanted.has_grid != 0 || wanted_grid.volume() > 0 ? std::optional(wanted_grid) : std::nullopt,
                  open_->fixture.work().items, *device_);
  outcome.dynamic_shared_bytes = shape.shared_bytes = wanted.shared_bytes;
  return shape;
}

void CaseRunner::while_prepared(const BoundCase& bound, const Shape& shape, const CaseAction& action) {
  const Stopwatch since_start;
  const Measure& measure = run_.manifest().measure;
  const Undo settings = device_->keep_settings();
  const Undo folder = keep_current_folder();
  Fixture fixture(*device_, run_, *bound.which().problem, &open_->fixture);
  const ws_launch launch = launcher_.announced(shape);
  const ws_setup setup = fixture.services(&launch);
  std::optional<CarriedState> carried;
  const auto release = [&] {
    if (carried && !carried->restore_variables()) is_spoiled_ = true;
    device_->run([&] { call_plugin(bound.table().release, open_->instance.get()); });
  };
  try {
    for (const Buffer* buffer : open_->fixture.buffers()) {
      if (buffer->spec().role == BufferRole::scratch) buffer->mark_blank();
    }
    device_->run([&] { call_plugin(bound.table().prepare, open_->instance.get(), bound.abi(), &setup); });
    carried.emplace(*device_, fixture);
    action({*device_, launcher_, bound, open_->instance.get(), fixture, *carried, shape, measure, since_start});
  } catch (const CaseEnded& ended) {
    if (ended.status() != Status::failed) release();
    throw;
  }
  release();
}

}  // namespace warpsweep
