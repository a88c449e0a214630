#include "described/provider.hpp"

#include <fmt/format.h>

#include <cstring>

#include "build/source.hpp"
#include "described/arguments.hpp"
#include "described/call_code.hpp"
#include "described/judges.hpp"
#include "described/launch.hpp"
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

// The toolkit's headers bring tables, and dozens of empty function objects.
bool is_sources_own(const VariableSymbol& variable) {
  const std::string& name = variable.name;
  const bool is_toolkits =
      variable.bytes == 1 && (name.find("4cuda") != name.npos || name.find("6thrust") != name.npos);
  return !is_toolkits && name != kernel_pointer && !name.starts_with(default_variable_prefix) &&
         !name.starts_with("__cudart") && !name.starts_with('$');
}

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
    const ws_launch& shape = *setup.launch;
    KernelLaunch& launch = launch_.emplace(KernelLaunch{to_dim3(shape.grid), to_dim3(shape.block), shape.shared_bytes});
    const CaseValues values = values_from(*provider_, which, launch.block, launch.grid);
    launch.is_cooperative = values.variant().is_cooperative;
    for (const BufferDescription& buffer : buffers()) {
      if (buffer.role == BufferDescription::Role::scratch) add_buffer(values, buffer, setup);
    }
    const DeviceCode code = provider_->code_from(kernel_recipe(values, architecture_of(device().info())));
    const ObjectFile object(code.cubin);
    const BuiltKernel kernel = find_kernel(values, object);
    for (const auto& [buffer, bits] : pass_arguments(values, kernel))
      launch.arguments.push_back(bits +
                                 (buffer != nullptr ? reinterpret_cast<uintptr_t>(regions_.at(buffer->name).data) : 0));
    kernel_ = device().load(code, kernel.symbol);
    copy_to_symbols(object);
    for (const VariableSymbol& variable : object.variables()) {
      if (variable.is_constant || !is_sources_own(variable)) continue;
      if (const std::optional<Region> region = kernel_->variable(variable.name))
        call_plugin(setup.variable, setup.self, variable.name.c_str(), region->data, region->size);
    }
  }

  void run(const ws_launch& launch) {
    if (!launch_) throw std::logic_error("no case is prepared");
    if (launch.announce != nullptr) {
      const ws_kernel facts = kernel_->facts(*launch_);
      call_plugin(launch.announce, launch.self, &facts);
      kernel_->require_groups_fit(*launch_, facts.blocks_per_sm);
    }
    kernel_->queue(*launch_, launch.stream);
  }

  void release() {
    kernel_.reset();
    launch_.reset();
  }

 private:
  [[nodiscard]] const std::vector<BufferDescription>& buffers() const {
    return provider_->described->description.buffers;
  }
  [[nodiscard]] Device& device() const { return *provider_->device; }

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

  // A configuration that has no use for a variable may lack it.
  void copy_to_symbols(const ObjectFile& object) {
    for (const BufferDescription& buffer : buffers()) {
      const std::optional<VariableSymbol> variable =
          buffer.symbol ? find_variable(object, buffer.symbol->text) : std::nullopt;
      if (!variable) continue;
      const Region& contents = regions_.at(buffer.name);
      require_room(buffer, contents.size, *variable);
      const std::optional<Region> region = kernel_->variable(variable->name);
      if (!region) buffer.where.fail(fmt::format("the driver cannot find the variable `{}`", variable->name));
      device().copy(region->part(0, contents.size), contents.data);
    }
  }

  const DescribedProvider* provider_;
  std::map<std::string, Region> regions_;
  std::unique_ptr<LoadedKernel> kernel_;
  std::optional<KernelLaunch> launch_;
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
