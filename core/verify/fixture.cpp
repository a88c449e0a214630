#include "verify/fixture.hpp"

#include <fmt/format.h>

#include <array>

#include "model/text.hpp"
#include "registry/abi_support.hpp"
#include "system/host.hpp"
#include "verify/sum_model.hpp"
#include "verify/tolerances.hpp"

namespace warpsweep {
namespace {

void require(bool holds, const std::string& problem) {
  if (!holds) throw CaseEnded(Status::failed, problem);
}

Generator generator_from(ws_fill fill, const void* source) {
  return [=](uint64_t first, uint64_t count, void* out) { call_plugin(fill, source, first, count, out); };
}

// Returns the members of a known type. A misaligned member, as in a packed struct, is left to be compared bit for bit.
std::vector<Member> read_members(const ws_buffer& buffer) {
  std::vector<Member> members;
  const auto add = [&](const char* name, uint64_t offset, uint64_t bytes) {
    require(offset + bytes <= buffer.element_bytes, "a buffer's element has a member that lies outside it");
    const ElementType* type = find_element_type(text_of(name), bytes);
    if (type != nullptr && offset % bytes == 0 && buffer.element_bytes % bytes == 0) members.push_back({type, offset});
  };
  if (buffer.member_count == 0) add(buffer.element_type, 0, buffer.element_bytes);
  for (uint64_t i = 0; i < buffer.member_count; ++i) {
    const ws_member member = read_sized(buffer.members[i]);
    add(member.type, member.offset, member.bytes);
  }
  return members;
}

std::vector<uint8_t> read_value_bits(const ws_buffer& buffer) {
  std::vector<uint8_t> bits(buffer.element_bytes, 0xff);
  if (buffer.value_bits != nullptr) std::copy_n(buffer.value_bits, bits.size(), bits.begin());
  return bits;
}

Fixture& fixture_at(void* self) { return *static_cast<Fixture*>(self); }

}  // namespace

ws_setup Fixture::services(const ws_launch* launch) {
  ws_setup table{};
  table.size = sizeof table;
  table.seed = run_->manifest().measure.seed + (alteration_.has_other_seed ? 1 : 0);
  table.launch = launch;
  table.self = this;
  table.buffer = [](void* self, const ws_buffer* buffer, void** data, ws_reason* reason) {
    return serve(reason, [&] { *data = fixture_at(self).add_buffer(read_sized(buffer)); });
  };
  table.expect = [](void* self, const ws_expectation* expectation, ws_reason* reason) {
    return serve(reason, [&] { fixture_at(self).add_expectation(read_sized(expectation)); });
  };
  table.check = [](void* self, const void* data, ws_probe probe, void* closure, ws_reason* reason) {
    return serve(reason, [&] {
      fixture_at(self).checks_.push_back({&fixture_at(self).result_at(data), {probe, closure}});
    });
  };
  table.metric = [](void* self, const char* name, ws_probe probe, void* closure, ws_reason* reason) {
    return serve(reason, [&] { fixture_at(self).add_metric(text_of(name), {probe, closure}); });
  };
  table.work = [](void* self, const ws_work* work, ws_reason* reason) {
    return serve(reason, [&] {
      require(read_sized(work).path <= WS_THROUGH_LINK_BOTH_WAYS, "its work takes an unknown path");
      fixture_at(self).work_ = read_sized(work);
    });
  };
  table.unverified = [](void* self, const char* why, ws_reason* reason) {
    return serve(reason, [&] { fixture_at(self).unverified_ = text_of(why); });
  };
  table.tabulate = [](void* /*self*/, ws_fill fill, const void* source, uint64_t count, uint32_t element_bytes,
                      void* out, ws_reason* reason) {
    return serve(reason, [&] {
      parallel_for(count, usable_cores(), [&](unsigned /*thread*/, uint64_t i) {
        call_plugin(fill, source, i, uint64_t{1}, static_cast<std::byte*>(out) + i * element_bytes);
      });
    });
  };
  table.variable = [](void* self, const char* name, void* data, uint64_t bytes, ws_reason* reason) {
    return serve(reason, [&] {
      fixture_at(self).variables_.push_back({text_of(name), {static_cast<std::byte*>(data), bytes}});
    });
  };
  table.array = [](void* self, const char* name, ws_array* array, ws_reason* reason) {
    return serve(reason, [&] { fixture_at(self).give_array(text_of(name), *array); });
  };
  table.compare = [](void* self, const ws_comparing* comparing, ws_reason* reason) {
    return serve(reason, [&] { fixture_at(self).add_comparing(read_sized(comparing)); });
  };
  table.refill = [](void* self, const void* data, ws_fill fill, const void* source, ws_reason* reason) {
    return serve(reason, [&] {
      std::deque<Buffer>& own = fixture_at(self).buffers_;
      const auto buffer = std::ranges::find_if(own, [&](const Buffer& one) { return one.region().data == data; });
      require(buffer != own.end(), "only a buffer's start can be refilled, by the function that added the buffer");
      buffer->refill(generator_from(fill, source));
    });
  };
  return table;
}

void Fixture::give_array(const std::string& name, ws_array& array) {
  if (!arrays_.contains(name)) {
    Array& read = arrays_.emplace(name, run_->array_named(name)).first->second;
    const auto aligned = std::make_shared<std::string>(read.bytes);
    read.bytes = *aligned;
    read.owner = aligned;
  }
  const Array& held = arrays_.at(name);
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a type's name is a literal.
  const char* type = held.type->name.data();
  array = {sizeof array,      static_cast<uint32_t>(held.shape.size()), type, held.shape.data(), held.count(),
           held.bytes.begin()};
}

void* Fixture::add_buffer(const ws_buffer& buffer) {
  constexpr std::array roles{BufferRole::input, BufferRole::output, BufferRole::inout, BufferRole::scratch};
  constexpr std::array role_names{"input", "output", "inout", "scratch"};
  constexpr std::array spaces{MemoryKind::device, MemoryKind::pinned, MemoryKind::pageable};
  require(buffer.role < roles.size() && buffer.space < spaces.size() && buffer.element_bytes > 0,
          "a buffer has an unknown role or space, or elements of no size");
  const std::vector<const Buffer*> earlier = buffers();
  const BufferRole role = roles[buffer.role];
  const auto of_its_role = std::ranges::count_if(earlier, [&](const Buffer* one) { return one->spec().role == role; });
  const std::string name = text_of(buffer.name);
  const std::string label =
      fmt::format("{} {}", role_names[buffer.role], name.empty() ? std::to_string(of_its_role + 1) : "`" + name + "`");
  const BufferSpec spec{name,
                        label,
                        role,
                        spaces[buffer.space],
                        buffer.element_bytes,
                        buffer.count,
                        read_members(buffer),
                        read_value_bits(buffer)};
  const Fence fence =
      alteration_.fenced_buffer.value_or(earlier.size()) == earlier.size() ? alteration_.fence : Fence::none;
  const Buffer& added = buffers_.emplace_back(*device_, spec, generator_from(buffer.fill, buffer.source),
                                              earlier.size(), fence, std::move(kept_.buffers[buffers_.size()]));
  if (alteration_.is_jittered) {
    constexpr double jitter = 0.125;
    apply_jitters(*device_, jitters_for({&added}, jitter), earlier.size());
    added.keep_contents();
  }
  return added.region().data;
}

void Fixture::add_expectation(const ws_expectation& expectation) {
  if (expectation.fill != nullptr)
    return add_expectation(expectation, generator_from(expectation.fill, expectation.source));
  require(outer_ == nullptr && reference_of(*found_.benchmark) != nullptr,
          "expect_reference() belongs in `setup`, and needs a variant that is declared with reference()");
  left_to_reference_.push_back(expectation);
}

void Fixture::add_expectation(const ws_expectation& expectation, const Generator& answer) {
  const Buffer& buffer = result_at(expectation.data);
  const BufferSpec& spec = buffer.spec();
  const auto offset = static_cast<uint64_t>(static_cast<const std::byte*>(expectation.data) - buffer.region().data);
  require(offset % spec.element_bytes == 0 && expectation.count <= spec.count - offset / spec.element_bytes,
          fmt::format("an expectation reaches beyond {}", spec.label));
  require(expectation.tolerance <= WS_USUAL_TOLERANCE, "an expectation has an unknown kind of tolerance");
  AskedTolerance asked{{}, run_->manifest().measure.tolerance, is_described()};
  if (expectation.tolerance == WS_GIVEN_TOLERANCE) asked.by_benchmark = {expectation.absolute, expectation.relative};
  require(!spec.members.empty() || asked.by_benchmark.value_or(Tolerance{}).is_exact(),
          fmt::format("{} is compared bit for bit; for a tolerance, give it a check of its own", spec.label));
  expectations_.push_back(std::make_unique<Expectation>(
      *device_, buffer, buffer.region().part(offset, expectation.count * spec.element_bytes), answer, asked,
      expectation.fill == nullptr, std::move(kept_.answers[expectations_.size()])));
}

void Fixture::add_comparing(const ws_comparing& comparing) {
  const Buffer& buffer = result_at(comparing.data);
  require(comparing.matched > 0 && comparing.matched <= 1, "`matched` is a share of the elements, above 0 and up to 1");
  require(comparing.matched == 1 || !buffer.spec().members.empty(),
          fmt::format("{} is compared bit for bit, so `matched` cannot apply to it", buffer.spec().label));
  require(asked_comparings_.emplace(&buffer, comparing).second,
          fmt::format("compare() is called twice for {}; give it everything in one call", buffer.spec().label));
}

void Fixture::select_elements() {
  for (const auto& [buffer, asked] : asked_comparings_) {
    const auto answers_it = [buffer = buffer](const auto& expectation) { return &expectation->buffer() == buffer; };
    require(std::ranges::any_of(expectations_, answers_it),
            fmt::format("compare() needs a right answer for {}, given in the same function", buffer->spec().label));
    Comparing& comparing = comparings_[buffer] = {asked.matched, asked.unordered == 1 ? UINT64_MAX : asked.unordered};
    comparing.has_equal_nans = asked.equal_nan != 0;
    if (asked.only == nullptr) continue;
    for (const Expectation* expectation : expectations()) expectation->write_answer();
    comparing.only.resize(buffer->spec().count);
    device_->run(
        [&, &asked = asked] { call_plugin(asked.only, asked.closure, comparing.only.data(), comparing.only.size()); });
    require(comparing.only.empty() || contains(comparing.only, 1),
            fmt::format("`only` leaves no element of {} to compare", buffer->spec().label));
  }
}

const Comparing& Fixture::comparing_of(const Buffer& buffer) const {
  static const Comparing plain;
  if (const auto own = comparings_.find(&buffer); own != comparings_.end()) return own->second;
  return outer_ != nullptr ? outer_->comparing_of(buffer) : plain;
}

void Fixture::seal() {
  if (outer_ != nullptr && !outer_->is_sealed_) return;
  is_sealed_ = true;
  kept_ = {};
  select_elements();
  for (const std::unique_ptr<Expectation>& expectation : expectations_) {
    expectation->seal(comparing_of(expectation->buffer()), buffers());
    if (const std::optional<std::string> warning = width_warning(*device_, *expectation)) {
      warnings_.push_back(*warning);
      has_wide_tolerance_ = true;
    }
  }
}

KeptProblem Fixture::give_up_contents() {
  KeptProblem kept;
  for (size_t i = 0; i < buffers_.size(); ++i) kept.buffers[i] = buffers_[i].give_up_contents();
  for (size_t i = 0; i < expectations_.size(); ++i) kept.answers[i] = expectations_[i]->give_up_answer();
  return kept;
}

std::vector<const Buffer*> Fixture::results() const {
  std::vector<const Buffer*> all = buffers();
  std::erase_if(all, [](const Buffer* buffer) { return !buffer->is_result(); });
  return all;
}

ReferenceAnswers Fixture::read_answers() const {
  ReferenceAnswers answers;
  for (const Buffer* buffer : results()) answers.emplace_back(*device_, buffer->region());
  return answers;
}

void Fixture::expect_answers(const ReferenceAnswers& answers) {
  const std::vector<const Buffer*> all = results();
  require(std::ranges::equal(
              all, answers, {}, [](const Buffer* one) { return one->region().size; },
              [](const HostCopy& one) { return one.bytes().size(); }),
          "its results differ in size from the reference's, which is built with each macro's first value");
  for (size_t i = 0; i < all.size(); ++i) {
    const Buffer& buffer = *all[i];
    std::vector<ws_expectation> parts = left_to_reference_;
    std::erase_if(parts, [&](const ws_expectation& part) { return &result_at(part.data) != &buffer; });
    if (parts.empty() && !judges_itself(buffer))
      parts.push_back({.data = buffer.region().data, .count = buffer.spec().count, .tolerance = WS_USUAL_TOLERANCE});
    for (const ws_expectation& part : parts) {
      const auto offset = static_cast<size_t>(static_cast<const std::byte*>(part.data) - buffer.region().data);
      add_expectation(part, answers[i].generator(buffer.spec().element_bytes, offset));
    }
  }
}

void Fixture::add_metric(const std::string& name, Probe probe) {
  const MetricDescription* declared = find_named(found_.benchmark->metrics, name);
  require(declared != nullptr, fmt::format("the metric `{}` is not declared in describe()", name));
  metrics_[declared->name] = probe;
}

const Buffer& Fixture::result_at(const void* address) const {
  for (const Buffer* buffer : buffers()) {
    if (buffer->is_result() && buffer->holds(address)) return *buffer;
  }
  throw CaseEnded(Status::failed, "only an output or an inout can be given an expectation or a check");
}

bool Fixture::judges_itself(const Buffer& buffer) const {
  return std::ranges::any_of(expectations_, [&](const auto& one) { return &one->buffer() == &buffer; }) ||
         std::ranges::count(checks_, &buffer, &OwnCheck::checked) > 0;
}

std::vector<Expectation*> Fixture::expectations() const {
  std::vector<Expectation*> all = outer_ != nullptr ? outer_->expectations() : std::vector<Expectation*>{};
  std::erase_if(all, [&](const Expectation* one) { return judges_itself(one->buffer()); });
  for (const std::unique_ptr<Expectation>& own : expectations_) all.push_back(own.get());
  return all;
}

std::vector<const OwnCheck*> Fixture::checks() const {
  std::vector<const OwnCheck*> all = outer_ != nullptr ? outer_->checks() : std::vector<const OwnCheck*>{};
  std::erase_if(all, [&](const OwnCheck* one) { return judges_itself(*one->checked); });
  for (const OwnCheck& own : checks_) all.push_back(&own);
  return all;
}

std::vector<const Buffer*> Fixture::buffers() const {
  std::vector<const Buffer*> all = outer_ != nullptr ? outer_->buffers() : std::vector<const Buffer*>{};
  for (const Buffer& buffer : buffers_) all.push_back(&buffer);
  return all;
}

std::map<std::string, Probe> Fixture::metrics() const {
  std::map<std::string, Probe> all = metrics_;
  if (outer_ != nullptr) all.merge(outer_->metrics());
  return all;
}

std::vector<DeviceVariable> Fixture::variables() const {
  std::vector<DeviceVariable> all = outer_ != nullptr ? outer_->variables() : std::vector<DeviceVariable>{};
  all.insert(all.end(), variables_.begin(), variables_.end());
  return all;
}

std::vector<std::string> Fixture::warnings() const {
  std::vector<std::string> all = outer_ != nullptr ? outer_->warnings() : std::vector<std::string>{};
  all.insert(all.end(), warnings_.begin(), warnings_.end());
  return all;
}

ws_work Fixture::work() const { return work_.value_or(outer_ != nullptr ? outer_->work() : ws_work{}); }

std::optional<std::string> Fixture::unverified() const {
  return unverified_ || outer_ == nullptr ? unverified_ : outer_->unverified();
}

}  // namespace warpsweep
