#include "described/judges.hpp"

#include <fmt/format.h>

#include "described/elements.hpp"
#include "model/text.hpp"
#include "registry/abi_support.hpp"

namespace warpsweep {
namespace {

ws_status select_by_function(void* selection, uint8_t* is_compared, uint64_t count, ws_reason* reason) {
  return serve(reason, [&] {
    (*static_cast<std::function<HostCopy()>*>(selection))().bytes().copy(reinterpret_cast<char*>(is_compared), count);
  });
}

ws_status check_by_action(void* action, const ws_launch* /*launch*/, double* /*value*/, ws_reason* reason) {
  return serve(reason, *static_cast<Action*>(action));
}

bool reads_a_result(const CaseValues& values, const Text& code) {
  return std::ranges::any_of(mentions_in(values, code),
                             [](const Mention& one) { return one.buffer != nullptr && one.buffer->is_result(); });
}

}  // namespace

ws_status fill_from_generator(const void* generator, uint64_t first, uint64_t count, void* out, ws_reason* reason) {
  return serve(reason, [&] { (*static_cast<const Generator*>(generator))(first, count, out); });
}

Judges::Judges(const DescribedProvider& provider, CaseValues values, const std::map<std::string, Region>& regions,
               const AddressMap& addresses, const std::optional<KernelLaunch>& launch)
    : provider_(&provider), values_(std::move(values)), regions_(&regions), addresses_(&addresses), launch_(&launch) {}

void Judges::declare(const ws_setup& setup) {
  for (const BufferDescription& buffer : values_.described().description.buffers) {
    if (buffer.check) declare_check(buffer, setup);
    if (!buffer.is_result() || values_.described().is_left_to_check(buffer)) continue;
    declare_answer(buffer, setup);
    declare_comparing(buffer, setup);
  }
}

const StatedTolerance& Judges::tolerance_of(const BufferDescription& buffer) const {
  const bool inherits =
      buffer.tolerance.is_empty() && std::ranges::any_of(Elements(values_, buffer).members(), &ElementType::is_real);
  return inherits ? values_.described().description.tolerance : buffer.tolerance;
}

HostCopy Judges::work_out(const ElementCode& code, std::string_view only) const {
  return provider_->work_out(values_, code, *regions_, only);
}

void Judges::declare_answer(const BufferDescription& buffer, const ws_setup& setup) const {
  Generator answer;
  if (buffer.expected_file) answer = expected_contents(values_, buffer, *buffer.expected_file, provider_->read_array);
  if (buffer.expected_code) {
    // `expect` may read out of bounds for an element that is not compared, such as a row's padding.
    const bool can_select = buffer.only && !reads_a_result(values_, *buffer.only);
    answer = work_out({&buffer, &*buffer.expected_code}, can_select ? work_out({&buffer, &*buffer.only}).bytes() : "")
                 .generator(values_.type_of(buffer).bytes);
  }
  const Elements elements(values_, buffer);
  answer = elements.generator_from(answer, *addresses_);
  const std::optional<Tolerance>& limits = tolerance_of(buffer).limits;
  const ws_expectation expectation{sizeof(ws_expectation),
                                   regions_->at(buffer.name).data,
                                   elements.count(),
                                   limits.value_or(Tolerance{}).absolute,
                                   limits.value_or(Tolerance{}).relative,
                                   answer ? fill_from_generator : nullptr,
                                   &answer,
                                   limits ? WS_GIVEN_TOLERANCE : WS_USUAL_TOLERANCE};
  call_plugin(setup.expect, setup.self, &expectation);
}

void Judges::declare_comparing(const BufferDescription& buffer, const ws_setup& setup) {
  // `unordered` counts the buffer's numbers, and the runner its elements.
  const uint64_t count = Elements(values_, buffer).count(), stretch = stretch_of(values_, buffer);
  ws_comparing comparing{sizeof(ws_comparing),
                         regions_->at(buffer.name).data,
                         tolerance_of(buffer).matched.value_or(1),
                         stretch == 0 ? 0 : stretch / (values_.size_of(buffer) / count),
                         nullptr,
                         nullptr,
                         buffer.has_equal_nans ? 1U : 0U};
  if (buffer.only) {
    const ElementCode only{&buffer, &*buffer.only};
    comparing.only = select_by_function;
    comparing.closure = &selections_.emplace_back([this, only] { return work_out(only); });
  }
  call_plugin(setup.compare, setup.self, &comparing);
}

// The check also judges the other results that it reads, if they have no right answer.
void Judges::declare_check(const BufferDescription& owner, const ws_setup& setup) {
  const Described& described = values_.described();
  const auto check =
      std::make_shared<HostCheck>(values_, owner, provider_->code_from(check_recipe(values_, owner)).cubin);
  Action& judge = checks_.emplace_back([this, check] {
    if (!*launch_ && check->needs_case()) throw CaseEnded(Status::skipped, "this `check` needs a case");
    check->require_holds(*provider_->device, *regions_, launch_->value_or(KernelLaunch{}));
  });
  for (const BufferDescription& buffer : described.description.buffers) {
    if (buffer.is_result() && described.is_left_to_check(buffer) &&
        described.description.check_that_reads(buffer) == &owner)
      call_plugin(setup.check, setup.self, regions_->at(buffer.name).data, check_by_action, &judge);
  }
}

}  // namespace warpsweep
