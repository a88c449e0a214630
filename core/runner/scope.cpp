#include "runner/scope.hpp"

#include <fmt/format.h>

#include <array>

#include "model/text.hpp"
#include "registry/abi_support.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

void require(bool holds, const std::string& problem) {
  if (!holds) throw CaseEnded(Status::failed, problem);
}

Generator generator_from(ws_fill fill, const void* source) {
  return [=](uint64_t first, uint64_t count, void* out) { call_plugin(fill, source, first, count, out); };
}

CompareAs comparison_type(const BufferSpec& spec) {
  if (spec.element_type == nullptr || !spec.element_type->is_real()) return CompareAs::bytes;
  return spec.element_type->encoding == Encoding::f32 ? CompareAs::f32 : CompareAs::f64;
}

Scope& scope_at(void* self) { return *static_cast<Scope*>(self); }

}  // namespace

ws_setup Scope::services(uint64_t seed, const ws_launch* launch) {
  ws_setup table{};
  table.size = sizeof table;
  table.seed = seed;
  table.launch = launch;
  table.self = this;
  table.buffer = [](void* self, const ws_buffer* buffer, void** data, ws_reason* reason) {
    return serve(reason, [&] { *data = scope_at(self).add_buffer(read_sized(buffer)); });
  };
  table.expect = [](void* self, const ws_expectation* expectation, ws_reason* reason) {
    return serve(reason, [&] { scope_at(self).add_expectation(read_sized(expectation)); });
  };
  table.check = [](void* self, const void* data, ws_probe probe, void* closure, ws_reason* reason) {
    return serve(reason, [&] {
      scope_at(self).checks_.push_back({&scope_at(self).result_at(data), {probe, closure}});
    });
  };
  table.metric = [](void* self, const char* name, ws_probe probe, void* closure, ws_reason* reason) {
    return serve(reason, [&] { scope_at(self).add_metric(text_of(name), {probe, closure}); });
  };
  table.work = [](void* self, const ws_work* work, ws_reason* reason) {
    return serve(reason, [&] {
      require(read_sized(work).path <= WS_THROUGH_LINK_BOTH_WAYS, "its work takes an unknown path");
      scope_at(self).work_ = read_sized(work);
    });
  };
  table.unverified = [](void* self, const char* why, ws_reason* reason) {
    return serve(reason, [&] { scope_at(self).unverified_ = text_of(why); });
  };
  table.tabulate = [](void* /*self*/, ws_fill fill, const void* source, uint64_t count, uint32_t element_bytes,
                      void* out, ws_reason* reason) {
    return serve(reason, [&] {
      parallel_for(count, usable_cores(), [&](unsigned /*thread*/, uint64_t i) {
        call_plugin(fill, source, i, uint64_t{1}, static_cast<std::byte*>(out) + i * element_bytes);
      });
    });
  };
  return table;
}

void* Scope::add_buffer(const ws_buffer& buffer) {
  constexpr std::array roles{BufferRole::input, BufferRole::output, BufferRole::inout, BufferRole::scratch};
  constexpr std::array role_names{"input", "output", "inout", "scratch"};
  constexpr std::array spaces{Space::device, Space::pinned, Space::pageable};
  require(buffer.role < roles.size() && buffer.space < spaces.size() && buffer.element_bytes > 0,
          "a buffer has an unknown role or space, or elements of no size");
  const std::vector<const Buffer*> earlier = buffers();
  const BufferRole role = roles[buffer.role];
  const auto of_its_role = std::ranges::count_if(earlier, [&](const Buffer* one) { return one->spec().role == role; });
  const std::string name = text_of(buffer.name);
  const std::string label =
      fmt::format("{} {}", role_names[buffer.role], name.empty() ? std::to_string(of_its_role + 1) : "`" + name + "`");
  const BufferSpec spec{label,
                        role,
                        spaces[buffer.space],
                        find_element_type(text_of(buffer.element_type), buffer.element_bytes),
                        buffer.element_bytes,
                        buffer.count};
  return buffers_.emplace_back(*device_, spec, generator_from(buffer.fill, buffer.source), earlier.size())
      .region()
      .data;
}

void Scope::add_expectation(const ws_expectation& expectation) {
  const Buffer& buffer = result_at(expectation.data);
  const BufferSpec& spec = buffer.spec();
  const auto offset = static_cast<uint64_t>(static_cast<const std::byte*>(expectation.data) - buffer.region().data);
  require(offset % spec.element_bytes == 0 && expectation.count <= spec.count - offset / spec.element_bytes,
          fmt::format("an expectation reaches beyond {}", spec.label));
  const CompareAs type = comparison_type(spec);
  require(type != CompareAs::bytes || (expectation.absolute == 0 && expectation.relative == 0),
          fmt::format("{} is compared bit for bit; for a tolerance, give it a check of its own", spec.label));

  const Region actual = buffer.region().part(offset, expectation.count * spec.element_bytes);
  Allocation values = device_->allocate(spec.space == Space::device ? Space::device : Space::pageable, actual.size + 1);
  device_->generate({values.get(), actual.size, spec.space}, spec.element_bytes,
                    generator_from(expectation.fill, expectation.source));
  const Comparison comparison{actual, values.get(), 0, type, expectation.absolute, expectation.relative};
  expectations_.push_back({&buffer, std::move(values), comparison});
}

void Scope::add_metric(const std::string& name, Probe probe) {
  const MetricDescription* declared = find_named(benchmark_->metrics, name);
  require(declared != nullptr, fmt::format("the metric `{}` is not declared in describe()", name));
  metrics_[declared->name] = probe;
}

const Buffer& Scope::result_at(const void* address) const {
  for (const Buffer* buffer : buffers()) {
    if (buffer->is_result() && buffer->holds(address)) return *buffer;
  }
  throw CaseEnded(Status::failed, "only an output or an inout can be given an expectation or a check");
}

bool Scope::judges_itself(const Buffer& buffer) const {
  const auto names_it = [&](const auto& judge) { return judge.buffer == &buffer; };
  return std::ranges::any_of(expectations_, names_it) || std::ranges::any_of(checks_, names_it);
}

template <class Judge>
std::vector<const Judge*> Scope::in_force(std::vector<Judge> Scope::*judges) const {
  std::vector<const Judge*> all = outer_ != nullptr ? outer_->in_force(judges) : std::vector<const Judge*>{};
  std::erase_if(all, [&](const Judge* judge) { return judges_itself(*judge->buffer); });
  for (const Judge& judge : this->*judges) all.push_back(&judge);
  return all;
}

std::vector<const Expectation*> Scope::expectations() const { return in_force(&Scope::expectations_); }
std::vector<const OwnCheck*> Scope::checks() const { return in_force(&Scope::checks_); }

std::vector<const Buffer*> Scope::buffers() const {
  std::vector<const Buffer*> all = outer_ != nullptr ? outer_->buffers() : std::vector<const Buffer*>{};
  for (const Buffer& buffer : buffers_) all.push_back(&buffer);
  return all;
}

std::map<std::string, Probe> Scope::metrics() const {
  std::map<std::string, Probe> all = metrics_;
  if (outer_ != nullptr) all.merge(outer_->metrics());
  return all;
}

ws_work Scope::work() const { return work_.value_or(outer_ != nullptr ? outer_->work() : ws_work{}); }

std::optional<std::string> Scope::unverified() const {
  return unverified_ || outer_ == nullptr ? unverified_ : outer_->unverified();
}

}  // namespace warpsweep
