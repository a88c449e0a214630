#include "worker/open_problem.hpp"

#include <fmt/format.h>

#include "registry/abi_support.hpp"
#include "system/files.hpp"
#include "verify/diagnosis.hpp"
#include "verify/wrong_result.hpp"

namespace warpsweep {
namespace {

// Asks the variant for its grid and shared memory. The variant may skip the case here, before anything is allocated.
ws_shape wanted_shape(const BoundCase& bound, const Dim3& block) {
  ws_shape wanted{sizeof(ws_shape), {uint32_t(block.x), uint32_t(block.y), uint32_t(block.z)}, {}, 0, 0};
  call_plugin(bound.table().shape, bound.table().self, bound.abi(), &wanted);
  return wanted;
}

}  // namespace

OpenProblem::OpenProblem(Workplace& place, const BoundCase& bound, const Alteration& alteration,
                         const std::optional<ReferenceAnswers>& answers, KeptProblem kept)
    : place_(&place),
      problem_(*bound.which().problem),
      alteration_(alteration),
      table_(&bound.table()),
      settings_(place.device.keep_settings()),
      folder_(keep_current_folder()),
      fixture_(place.device, place.run, problem_, alteration, nullptr, std::move(kept)),
      instance_(nullptr, table_->destroy) {
  const ws_launch launch = place.launcher.announced({});
  const ws_setup setup = fixture_.services(&launch);
  place.device.run([&] {
    void* instance = nullptr;
    call_plugin(table_->create, table_->self, bound.abi(), &setup, &instance);
    instance_.reset(instance);
  });
  if (answers) fixture_.expect_answers(*answers);
  if (answers || reference_of(bound.benchmark()) == nullptr) fixture_.seal();
}

ReferenceAnswers OpenProblem::take_answers_from(const BoundCase& reference) {
  try {
    Outcome unused;
    const Shape shape = shape_of(
        reference, place_->device, [this]() -> const OpenProblem& { return *this; }, unused);
    ReferenceAnswers answers;
    while_prepared(reference, shape, [&](const ReadyCase& ready) {
      launch_for_answers(ready);
      answers = fixture_.read_answers();
    });
    fixture_.expect_answers(answers);
    fixture_.seal();
    if (!reference.variant().is_on_cpu) while_prepared(reference, shape, verify_reference);
    return answers;
  } catch (const CaseEnded& ended) {
    const auto* wrong = dynamic_cast<const WrongResult*>(&ended);
    const bool is_unsteady = wrong != nullptr && wrong->facts.contradicts_reference;
    const bool is_beyond_emulator = ended.status() == Status::skipped && place_->device.tracer() != nullptr;
    throw CaseEnded(is_beyond_emulator ? Status::skipped : Status::failed,
                    fmt::format("the reference `{}`{}: {}", reference.which().variant,
                                is_unsteady ? " differs from itself between launches" : "", ended.what()),
                    ended.cause());
  }
}

void OpenProblem::while_prepared(const BoundCase& bound, const Shape& shape,
                                 const std::function<void(const ReadyCase&)>& action) {
  const Stopwatch since_start;
  Device& device = place_->device;
  const Undo settings = device.keep_settings();
  const Undo folder = keep_current_folder();
  Fixture fixture(device, place_->run, problem_, alteration_, &fixture_);
  const ws_launch launch = place_->launcher.announced(shape);
  const ws_setup setup = fixture.services(&launch);
  std::optional<CarriedState> carried;
  LauncherWatch watch(bound.variant().is_launcher);
  const auto release = [&] {
    if (carried && !carried->restore_variables()) place_->is_spoiled = true;
    device.run([&] { call_plugin(table_->release, instance_.get()); });
  };
  try {
    for (const Buffer* buffer : fixture_.buffers()) {
      if (buffer->spec().role == BufferRole::scratch) buffer->mark_blank();
    }
    device.run([&] { call_plugin(table_->prepare, instance_.get(), bound.abi(), &setup); });
    fixture.seal();
    carried.emplace(device, fixture);
    if (Tracer* tracer = device.tracer()) tracer->notes() = {};  // What set-up launched is no part of the variant.
    const ReadyCase ready{device,
                          place_->launcher,
                          bound,
                          instance_.get(),
                          fixture,
                          *carried,
                          watch,
                          shape,
                          place_->run.manifest().measure,
                          since_start};
    if (bound.variant().is_python && bound.variant().is_launcher && device.tracer() == nullptr)
      Checker(ready).warm_up();
    action(ready);
  } catch (const CaseEnded& ended) {
    if (ended.status() != Status::failed) release();
    if (ended.cause() != EndCause::stray_access && ended.cause() != EndCause::stray_shared_access) throw;
    rethrow_with("", ended, advice_on_ranges(fixture));
  }
  release();
}

Shape shape_of(const BoundCase& bound, Device& device, const std::function<const OpenProblem&()>& open,
               Outcome& outcome) {
  if (bound.variant().gpu_only && device.info().kind != DeviceKind::cuda)
    throw CaseEnded(Status::skipped, "GPU only", EndCause::gpu_only);
  Shape shape;
  const std::optional<Launch>& asked = bound.which().launch;
  if (!asked) {
    open();
    return shape;
  }
  outcome.block = shape.block = read_shape(asked->block, device.info().sms);
  require_block_fits(shape.block, device.limits());
  const ws_shape wanted = wanted_shape(bound, shape.block);
  const Dim3 wanted_grid{wanted.grid[0], wanted.grid[1], wanted.grid[2]};
  const uint64_t items = open().fixture().work().items;
  outcome.grid = shape.grid = choose_grid(
      *asked, bound.variant().launch_kind,
      wanted.has_grid != 0 || wanted_grid.volume() > 0 ? std::optional(wanted_grid) : std::nullopt, items, device);
  outcome.dynamic_shared_bytes = shape.shared_bytes = wanted.shared_bytes;
  return shape;
}

}  // namespace warpsweep
