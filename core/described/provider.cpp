#include "described/provider.hpp"

#include <fmt/format.h>

#include <cstring>
#include <set>

#include "build/source.hpp"
#include "described/code/cpu_code.hpp"
#include "described/elements.hpp"
#include "described/judges.hpp"
#include "described/launch.hpp"
#include "described/python/python_variant.hpp"
#include "described/variant.hpp"
#include "registry/abi_support.hpp"
#include "system/host.hpp"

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

Case problem_of(const DescribedProvider& provider, const ws_case& given) {
  const Benchmark& benchmark = provider.described->benchmark;
  return {0, std::make_shared<Problem>(Problem{benchmark.name, settings_from(benchmark.params, given.params)})};
}

// `block` and `grid` count only for a variant that takes its shape from the runner.
CaseValues values_of_case(const DescribedProvider& provider, const ws_case& given, Dim3 block,
                          std::optional<Dim3> grid = {}) {
  const Variant& variant = provider.described->benchmark.variants[given.variant];
  Case which{0, problem_of(provider, given).problem, variant.name, settings_from(variant.knobs, given.knobs)};
  if (variant.launch_kind != LaunchKind::own) which.launch = Launch{"", to_text(block)};
  return {*provider.described, provider.with_every_macro(which), provider.device->info().sms,
          which.launch ? grid : std::nullopt};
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
      : provider_(&provider),
        values_(*provider.described, problem_of(provider, which), provider.device->info().sms),
        judges_(provider, values_, regions_, addresses_, launch_) {
    if (!provider.described->whole_source->python_libraries.empty()) import_python_source(provider);
    // The emulator refuses a large buffer before reading its file.
    if (provider.device->info().kind == DeviceKind::cuda) check_files();
    std::vector<CpuBuffer> set_up;
    for (const BufferDescription& buffer : buffers()) {
      if (buffer.role == BufferDescription::Role::scratch) continue;
      const Generator contents = contents_of(values_, buffer, setup);
      if (buffer.is_set_up) {
        const CpuBuffer& copy = set_up.emplace_back(cpu_buffer_for(values_, buffer));
        generate_on_host(copy.region(), copy.element_bytes, contents);
      } else {
        add_buffer(values_, buffer, contents, setup);
      }
    }
    if (const std::optional<SpecCode>& code = provider.described->description.setup) {
      code->is_python() ? set_up_in_python(provider, values_, *code, setup.seed, set_up)
                        : run_on_cpu(provider, values_, *code, *setup.launch->device, setup.seed, set_up);
      for (const CpuBuffer& buffer : set_up) add_buffer(values_, *buffer.description, buffer.contents(), setup);
    }
    move_pointers(setup);
    if (!provider.has_no_answers) judges_.declare(setup);
    declare_work(values_, setup);
  }

  void prepare(const ws_case& which, const ws_setup& setup) {
    const KernelLaunch& launch =
        launch_.emplace(KernelLaunch{to_dim3(setup.launch->grid), to_dim3(setup.launch->block)});
    const CaseValues& values = case_values_.emplace(values_of_case(*provider_, which, launch.block, launch.grid));
    for (const BufferDescription& buffer : buffers()) {
      if (buffer.role == BufferDescription::Role::scratch && has_buffer(values, buffer))
        add_buffer(values, buffer, contents_of(values, buffer, setup), setup);
    }
    declare_work(values, setup);  // The work may depend on a knob.
    variant_ = kind_of(values.variant()).prepare({*provider_, values, regions_, setup});
  }

  void run(const ws_launch& launch) {
    if (!variant_) throw std::logic_error("no case is prepared");
    variant_->run(launch);
    provider_->returned->are_uncollected = true;
  }

  void release() {
    launch_.reset();
    provider_->returned->results.clear();
    if (const std::unique_ptr<PreparedVariant> variant = std::move(variant_)) variant->release();
  }

 private:
  [[nodiscard]] const std::vector<BufferDescription>& buffers() const {
    return provider_->described->description.buffers;
  }

  // The run checks a file's hash on the first reading only, and that takes longer than the upload. So this reads each
  // of the problem's files once, in parallel.
  void check_files() const {
    std::set<std::string> distinct;
    for (const BufferDescription& buffer : buffers()) {
      if (buffer.file) distinct.insert(values_.file_at(*buffer.file).name);
      if (buffer.expected_file) distinct.insert(values_.file_at(*buffer.expected_file).name);
    }
    const std::vector names(distinct.begin(), distinct.end());
    parallel_for(names.size(), usable_cores(),
                 [&](unsigned /*thread*/, uint64_t i) { provider_->read_array(names[i]); });
  }

  static void declare_work(const CaseValues& values, const ws_setup& setup) {
    const ws_work work = work_of(values);
    call_plugin(setup.work, setup.self, &work);
  }

  // Empty for a buffer with no first contents.
  [[nodiscard]] Generator contents_of(const CaseValues& values, const BufferDescription& buffer,
                                      const ws_setup& setup) const {
    if (!buffer.has_contents()) return {};
    if (!buffer.values)
      return first_contents(values, buffer, setup.seed, provider_->other_contents, provider_->read_array);
    return provider_->work_out(values, {&buffer, &*buffer.values}, regions_).generator(values.type_of(buffer).bytes);
  }

  // A file's pointers can be moved only once every buffer has its place.
  void move_pointers(const ws_setup& setup) {
    for (const BufferDescription& buffer : buffers()) {
      if (!buffer.address) continue;
      const Region& region = regions_.at(buffer.name);
      addresses_.add(*buffer.address, region.size, reinterpret_cast<uintptr_t>(region.data));
    }
    for (const BufferDescription& buffer : buffers()) {
      if (!buffer.has_pointers || !buffer.file) continue;
      const Generator moved = Elements(values_, buffer).generator_from(contents_of(values_, buffer, setup), addresses_);
      call_plugin(setup.refill, setup.self, regions_.at(buffer.name).data, fill_from_generator, &moved);
    }
  }

  void add_buffer(const CaseValues& values, const BufferDescription& buffer, const Generator& numbers,
                  const ws_setup& setup) {
    const Elements elements(values, buffer);
    const Generator contents = elements.generator_from(numbers, addresses_);
    std::deque<std::string> type_names;
    std::deque<ws_member> members;
    std::vector<const ws_member*> member_list;
    for (const ElementType* type : elements.members()) {
      const ws_member member{sizeof(ws_member), static_cast<uint32_t>(elements.layout().offsets[members.size()]),
                             type->bytes, type_names.emplace_back(type->name).c_str()};
      member_list.push_back(&members.emplace_back(member));
    }
    const std::vector<uint8_t> value_bits = elements.value_bits();
    const ws_buffer wanted{.size = sizeof(ws_buffer),
                           .role = role_of(buffer),
                           .space = WS_DEVICE_MEMORY,
                           .element_bytes = static_cast<uint32_t>(elements.layout().bytes),
                           .element_type = members.size() == 1 ? type_names.front().c_str() : "",
                           .name = buffer.name.c_str(),
                           .count = elements.count(),
                           .fill = fill_from_generator,
                           .source = &contents,
                           .members = member_list.data(),
                           .member_count = member_list.size(),
                           .value_bits = value_bits.data()};
    void* data = nullptr;
    call_plugin(setup.buffer, setup.self, &wanted, &data);
    regions_[buffer.name] = {static_cast<std::byte*>(data), wanted.count * wanted.element_bytes};
    if (buffer.is_result() || wanted.role != WS_INOUT) return;
    // Scratch with a `fill` may end as it likes, so none of its elements is expected.
    const ws_expectation of_nothing{sizeof(ws_expectation), data, 0, 0, 0, fill_from_generator, &contents, 0};
    call_plugin(setup.expect, setup.self, &of_nothing);
  }

  const DescribedProvider* provider_;
  CaseValues values_;  // The problem's alone.
  std::map<std::string, Region> regions_;
  AddressMap addresses_;
  std::optional<CaseValues> case_values_;
  std::optional<KernelLaunch> launch_;  // The present case's shape.
  std::unique_ptr<PreparedVariant> variant_;
  Judges judges_;
};

const DescribedProvider& provider_at(const void* self) { return *static_cast<const DescribedProvider*>(self); }
DescribedProblem& problem_at(void* problem) { return *static_cast<DescribedProblem*>(problem); }

void give_shape(const DescribedProvider& provider, const ws_case& which, ws_shape& shape) {
  const CaseValues values = values_of_case(provider, which, to_dim3(shape.block));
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

HostCopy DescribedProvider::work_out(const CaseValues& values, const ElementCode& code,
                                     const std::map<std::string, Region>& regions, std::string_view only) const {
  const DeviceCode built = code_from(element_recipe(values, code, architecture_of(device->info())));
  return work_out_elements(values, code, built, regions, only, *device);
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
