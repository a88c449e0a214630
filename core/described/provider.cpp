#include "described/provider.hpp"

#include <fmt/format.h>

#include <cstring>

#include "build/source.hpp"
#include "described/judges.hpp"
#include "described/launch.hpp"
#include "described/variant.hpp"
#include "registry/abi_support.hpp"

namespace warpsweep {
namespace {

Settings settings_from(const std::vector<Parameter>& parameters, const ws_value* const* values) {
  Settings settings;
  for (const Parameter& parameter : parameters) {
    const ws_value& value = *values[settings.size()];
    settings.push_back({parameter.name, value.kind == WS_INTEGER ? Value(value.integer)
                                        : value.kind == WS_REAL  ? Value(value.real)
                                                                 : Value(value.word)});
  }
  return settings;
}

// With no `block`, they are the problem's alone.
CaseValues values_from(const DescribedProvider& provider, const ws_case& given, std::optional<Dim3> block = {},
                       std::optional<Dim3> grid = {}) {
  const Benchmark& benchmark = provider.described->benchmark;
  const Variant& variant = benchmark.variants[given.variant];
  Case which{0, std::make_shared<Problem>(Problem{benchmark.name, settings_from(benchmark.params, given.params)})};
  if (block)
    which = provider.with_every_macro(
        {0, which.problem, variant.name, settings_from(variant.knobs, given.knobs), Launch{"", to_text(*block)}});
  return {*provider.described, which, provider.device->info().sms, grid};
}

// Whatever has first contents, and may be written, gets them back before each launch as an inout does.
uint32_t role_of(const BufferDescription& buffer) {
  if (buffer.role == BufferDescription::Role::input) return WS_INPUT;
  return buffer.has_contents() ? WS_INOUT : buffer.is_result() ? WS_OUTPUT : WS_SCRATCH;
}

// A problem's buffers and right answers, which all of its variants share, and the variant of the present case.
class DescribedProblem {
 public:
  DescribedProblem(const DescribedProvider& provider, const ws_case& which, const ws_setup& setup)
      : provider_(&provider), judges_(provider, values_from(provider, which), regions_, launch_) {
    const CaseValues values = values_from(provider, which);
    for (const BufferDescription& buffer : buffers()) {
      if (buffer.role != BufferDescription::Role::scratch) add_buffer(values, buffer, setup);
    }
    if (!provider.has_no_answers) judges_.declare(setup);
    const ws_work work = work_of(values);
    call_plugin(setup.work, setup.self, &work);
  }

  void prepare(const ws_case& which, const ws_setup& setup) {
    const KernelLaunch& launch =
        launch_.emplace(KernelLaunch{to_dim3(setup.launch->grid), to_dim3(setup.launch->block)});
    const CaseValues& values = case_values_.emplace(values_from(*provider_, which, launch.block, launch.grid));
    for (const BufferDescription& buffer : buffers()) {
      if (buffer.role == BufferDescription::Role::scratch) add_buffer(values, buffer, setup);
    }
    variant_ = kind_of(values.variant()).prepare({*provider_, values, regions_, setup});
  }

  void run(const ws_launch& launch) {
    if (!variant_) throw std::logic_error("no case is prepared");
    variant_->run(launch);
  }

  void release() {
    launch_.reset();
    if (const std::unique_ptr<PreparedVariant> variant = std::move(variant_)) variant->release();
  }

 private:
  [[nodiscard]] const std::vector<BufferDescription>& buffers() const {
    return provider_->described->description.buffers;
  }

  void add_buffer(const CaseValues& values, const BufferDescription& buffer, const ws_setup& setup) {
    const ElementType& type = values.type_of(buffer);
    const std::string type_name(type.name);
    const ws_member member{sizeof(ws_member), 0, type.bytes, type_name.c_str()};
    const ws_member* const members = &member;
    const Generator contents = buffer.has_contents() ? first_contents(values, buffer, setup.seed,
                                                                      provider_->other_contents, provider_->read_array)
                                                     : Generator{};
    const ws_buffer wanted{.size = sizeof(ws_buffer),
                           .role = role_of(buffer),
                           .space = WS_DEVICE_MEMORY,
                           .element_bytes = type.bytes,
                           .element_type = type_name.c_str(),
                           .name = buffer.name.c_str(),
                           .count = values.size_of(buffer),
                           .fill = fill_from_generator,
                           .source = &contents,
                           .members = &members,
                           .member_count = 1};
    void* data = nullptr;
    call_plugin(setup.buffer, setup.self, &wanted, &data);
    regions_[buffer.name] = {static_cast<std::byte*>(data), wanted.count * type.bytes};
    if (buffer.is_result() || wanted.role != WS_INOUT) return;
    // Scratch with a `fill` may end as it likes, so none of its elements is expected.
    const ws_expectation of_nothing{sizeof(ws_expectation), data, 0, 0, 0, fill_from_generator, &contents, 0};
    call_plugin(setup.expect, setup.self, &of_nothing);
  }

  const DescribedProvider* provider_;
  std::map<std::string, Region> regions_;
  std::optional<CaseValues> case_values_;
  std::optional<KernelLaunch> launch_;  // The present case's shape.
  std::unique_ptr<PreparedVariant> variant_;
  Judges judges_;
};

const DescribedProvider& provider_at(const void* self) { return *static_cast<const DescribedProvider*>(self); }
DescribedProblem& problem_at(void* problem) { return *static_cast<DescribedProblem*>(problem); }

void give_shape(const DescribedProvider& provider, const ws_case& which, ws_shape& shape) {
  const CaseValues values = values_from(provider, which, to_dim3(shape.block));
  const Dim3 grid = wanted_grid(values);
  std::ranges::copy(std::array{grid.x, grid.y, grid.z}, shape.grid);
  shape.has_grid = 1;
  shape.shared_bytes = dynamic_shared_bytes(values);
}

}  // namespace

DeviceCode DescribedProvider::code_from(const Recipe& recipe) const {
  Build build = builder->get(recipe);
  if (build.status != Status::ok) throw CaseEnded(build.status, shown_message(build, recipe), build.cause);
  return {std::move(build.binary), std::move(build.ptx),
          recipe.source ? tree_folder + recipe.source->files.front().path : generated_file};
}

ws_benchmark DescribedProvider::table() const {
  ws_benchmark table{.size = sizeof(ws_benchmark), .self = this};
  table.shape = [](const void* self, const ws_case* which, ws_shape* shape, ws_reason* reason) {
    return serve(reason, [&] { give_shape(provider_at(self), *which, *shape); });
  };
  table.create = [](const void* self, const ws_case* which, const ws_setup* setup, void** problem, ws_reason* reason) {
    return serve(reason, [&] { *problem = new DescribedProblem(provider_at(self), *which, *setup); });
  };
  table.prepare = [](void* problem, const ws_case* which, const ws_setup* setup, ws_reason* reason) {
    return serve(reason, [&] { problem_at(problem).prepare(*which, *setup); });
  };
  table.run = [](void* problem, const ws_launch* launch, ws_reason* reason) {
    return serve(reason, [&] { problem_at(problem).run(*launch); });
  };
  table.release = [](void* problem, ws_reason* reason) {
    return serve(reason, [&] { problem_at(problem).release(); });
  };
  table.destroy = [](void* problem) { delete &problem_at(problem); };
  return table;
}

}  // namespace warpsweep
