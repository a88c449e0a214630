#include "verify/expectation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "verify/ordering.hpp"
#include "verify/rounding.hpp"

namespace warpsweep {
namespace {

// Half a step, so that a step counts as a failure, and its size is known.
constexpr double quantised_allowance = 0.5;

// NaN in a reference's plain f32 or f64 is more often a mistake than meant, unless the answer is to be exact. In any
// other element, a NaN with the same bits passes.
NanMatches nan_matches_for(const BufferSpec& spec, const Member& member, const AskedTolerance& asked) {
  if (asked.by_benchmark == Tolerance{} || asked.by_spec.limits == Tolerance{}) return NanMatches::any_nan;
  const bool is_plain = member.type->bytes == spec.element_bytes && member.type->bytes >= sizeof(float);
  return is_plain ? NanMatches::nothing : NanMatches::same_bits;
}

// An element that is no single number is sorted as one integer if all of its bits count. Null for any other struct.
const ElementType* type_to_sort(const BufferSpec& spec) {
  if (spec.members.size() == 1 && spec.members.front().type->bytes == spec.element_bytes)
    return spec.members.front().type;
  const ElementType* whole = find_element_type(fmt::format("u{}", 8 * spec.element_bytes));
  if (whole != nullptr && !spec.has_reals() && std::ranges::count(spec.value_bits, 0xff) == std::ssize(spec.value_bits))
    return whole;
  if (!spec.members.empty()) return nullptr;
  throw CaseEnded(
      Status::failed,
      fmt::format("{} cannot be `unordered`: that takes numbers, or structs of those; give it a check of its own",
                  spec.label));
}

}  // namespace

Expectation::Expectation(Device& device, const Buffer& buffer, const Region& actual, const Generator& answer,
                         const AskedTolerance& asked, bool is_from_reference, KeptContents kept)
    : device_(&device),
      buffer_(&buffer),
      actual_(actual),
      asked_(asked),
      is_from_reference_(is_from_reference),
      sample_(actual.size / element_bytes(), element_bytes()),
      compared_count_(actual.size / element_bytes()) {
  if (kept.fit(actual)) {
    values_ = std::move(kept.memory);
    sample_ = std::move(kept.sample);
  } else {
    values_ = device.allocate(actual.space, actual.size + 1);
    device.generate(region_of(values_), element_bytes(), sample_.collecting(answer));
  }
}

void Expectation::seal(const Comparing& comparing, const std::vector<const Buffer*>& buffers) {
  const BufferSpec& spec = buffer_->spec();
  matched_ = spec.has_reals() && !asked_.by_spec.is_empty() ? asked_.by_spec.matched.value_or(1) : comparing.matched;
  has_equal_nans_ = comparing.has_equal_nans;
  if (actual_.size > 0 && (comparing.stretch > 0 || !comparing.only.empty())) select_and_sort(comparing);
  if (sorted_type_ != nullptr) return add_number({sorted_type_, 0}, buffers);
  // Integers that must all be exact are quicker to compare as bits.
  const bool are_integers_loose =
      !spec.has_reals() && (matched_ < 1 || !asked_.by_benchmark.value_or(Tolerance{}).is_exact());
  if (!are_integers_loose && is_quantised(buffers)) {
    add_number(spec.members.front(), buffers);
    parts_.back().is_quantised = true;
    parts_.back().comparison.allowance = {{.absolute = quantised_allowance}};
    return;
  }
  for (const Member& member : spec.members) {
    if (member.type->is_real() || are_integers_loose) add_number(member, buffers);
  }
  add_other_bits();
}

// A mask or a sign has too few levels to count.
bool Expectation::is_quantised(const std::vector<const Buffer*>& buffers) const {
  constexpr size_t fewest_levels = 12;
  const BufferSpec& spec = buffer_->spec();
  const auto is_real_input = [](const Buffer* one) {
    return one->spec().role == BufferRole::input && one->spec().has_reals();
  };
  if (spec.element_bytes != 1 || spec.members.size() != 1 || spec.has_reals() || asked_.by_benchmark ||
      std::ranges::none_of(buffers, is_real_input))
    return false;
  const std::vector<double> values = sample_.values_of(spec.members.front());
  return std::set(values.begin(), values.end()).size() >= fewest_levels;
}

Allocation Expectation::upload(std::string_view bytes) const {
  Allocation memory = device_->allocate(actual_.space, bytes.size());
  device_->generate({memory.get(), bytes.size(), actual_.space}, 1, generator_of(bytes, 1));
  return memory;
}

// The elements that are left out take the value of one that is compared, so that they set no typical size, and leave a
// constant answer constant.
void Expectation::select_and_sort(const Comparing& comparing) {
  const uint64_t size = element_bytes();
  const uint64_t count = actual_.size / size;
  std::string answer = read_bytes(*device_, region_of(values_));
  if (!comparing.only.empty()) {
    const auto only = std::span(comparing.only).subspan(index_in_buffer(0), count);
    only_on_host_.assign(only.begin(), only.end());
    only_ = upload({reinterpret_cast<const char*>(only.data()), count});
    compared_count_ = count - static_cast<uint64_t>(std::ranges::count(only, 0));
    const auto compared = static_cast<uint64_t>(std::ranges::max_element(only) - only.begin());
    for (uint64_t i = 0; i < count; ++i) {
      if (only[i] == 0) std::memmove(&answer[i * size], &answer[compared * size], size);
    }
  }
  if (comparing.stretch > 0) {
    stretch_ = std::min(comparing.stretch, count);
    if (count % stretch_ != 0) {
      throw CaseEnded(Status::failed,
                      fmt::format("{} has {} elements, which `unordered` cannot cut into stretches of {}",
                                  buffer_->spec().label, count, stretch_));
    }
    sorted_type_ = type_to_sort(buffer_->spec());
    sorted_ = device_->allocate(actual_.space, actual_.size);
    sort(answer);
  }
  device_->generate(region_of(values_), size, sample_.collecting(generator_of(answer, size)));
}

void Expectation::sort(std::string& elements) const {
  if (sorted_type_ != nullptr) return sort_stretches(elements, *sorted_type_, stretch_, only_on_host_);
  sort_stretches(elements, element_bytes(), buffer_->spec().members, stretch_, only_on_host_);
}

Comparison Expectation::plain_comparison() const {
  return {.actual = is_unordered() ? region_of(sorted_) : actual_,
          .expected = values_.get(),
          .element_bytes = element_bytes(),
          .only = only_.get()};
}

void Expectation::add_number(const Member& member, const std::vector<const Buffer*>& buffers) {
  const ElementType& type = *member.type;
  const std::optional<Tolerance> stated =
      type.is_real() && asked_.by_spec.limits ? asked_.by_spec.limits : asked_.by_benchmark;
  Part part{plain_comparison(), sample_.values_of(member), type.is_real() && !stated};
  Comparison& comparison = part.comparison;
  comparison.number = &type;
  comparison.number_offset = member.offset;
  comparison.nan_matches = has_equal_nans_ ? NanMatches::any_nan : nan_matches_for(buffer_->spec(), member, asked_);
  comparison.survey.typical = typical_size(part.sample);
  comparison.allowance = part.has_default_tolerance ? default_allowance(type, part.typical(), buffers)
                                                    : Allowance{stated.value_or(Tolerance{})};
  part.origin = is_unordered() ? nullptr : origin_of(part, buffers);
  if (part.origin != nullptr) {
    comparison.survey.first_contents = part.origin->first_contents() + start();
    // A narrow type's own step is already large: an optimizer may move a weight by just one unit in the last place.
    comparison.survey.clear_step = type.usual_epsilons * type.epsilon();
    comparison.survey.least_step = type.bytes < sizeof(float) ? 0 : comparison.survey.clear_step;
  }
  parts_.push_back(std::move(part));
}

// Buffers of one size are sampled at the same indices. An input is very near if a copy of it would nearly pass.
const Buffer* Expectation::origin_of(const Part& part, const std::vector<const Buffer*>& buffers) const {
  if (buffer_->first_contents() != nullptr) return buffer_;
  if (!part.has_default_tolerance || only_) return nullptr;
  const Member member{part.comparison.number, part.comparison.number_offset};
  const double near = std::max(4 * member.type->usual_epsilons * member.type->epsilon(), 0x1p-12);
  const auto is_very_near = [&](const Buffer* input) {
    const BufferSpec& spec = input->spec();
    if (spec.role != BufferRole::input || spec.space != actual_.space || spec.element_bytes != element_bytes() ||
        input->region().size != actual_.size || start() != 0 ||
        std::ranges::count(spec.members, member.type, &Member::type) == 0)
      return false;
    const std::vector<double> values = input->sample().values_of(member);
    size_t far = 0;
    for (size_t i = 0; i < values.size(); ++i)
      far += std::abs(values[i] - part.sample[i]) <= near * (std::abs(values[i]) + part.typical()) ? 0 : 1;
    return far <= values.size() / 16;
  };
  const auto found = std::ranges::find_if(buffers, is_very_near);
  return found != buffers.end() ? *found : nullptr;
}

void Expectation::add_other_bits() {
  std::vector<uint8_t> mask = buffer_->spec().value_bits;
  for (const Part& part : parts_) std::memset(&mask[part.comparison.number_offset], 0, part.comparison.number->bytes);
  const auto is_all = [&](uint8_t bits) { return static_cast<size_t>(std::ranges::count(mask, bits)) == mask.size(); };
  if (is_all(0)) return;
  if (!is_all(0xff)) mask_ = upload({reinterpret_cast<const char*>(mask.data()), mask.size()});
  parts_.push_back({plain_comparison()});
  parts_.back().comparison.mask = mask_.get();
}

// A digest covers one number of each element, and so cannot tell for a struct.
bool Expectation::holds_answer_in_any_order(const Region& region) const {
  if (sorted_type_ == nullptr) return false;
  Comparison comparison = parts_.front().comparison;
  comparison.actual = region;
  comparison.is_survey = true;
  comparison.survey.stretch = stretch_;
  return device_->compare({comparison}).front().digest == 0;
}

// A result with exactly the right numbers needs no sorting, and never leaves the device.
void Expectation::arrange() const {
  if (!is_unordered()) return;
  if (holds_answer_in_any_order(actual_)) return device_->copy(region_of(sorted_), values_.get());
  std::string result = read_bytes(*device_, actual_);
  sort(result);
  device_->generate(region_of(sorted_), 1, generator_of(result, 1));
}

// `matched` excuses no NaN or infinity, which is how an element that was not written shows.
bool Expectation::fails(const Part& part, const Difference& difference) const {
  if (!difference.first || part.comparison.number == nullptr) return difference.first.has_value();
  const auto count = static_cast<double>(compared_count_);
  constexpr double tails_share = 1.0 / 32, tails_reach = 32;
  if (part.has_long_tail && difference.sums.failures <= tails_share * count && difference.worst <= tails_reach)
    return false;
  constexpr double ties_share = 1.0 / 256;
  if (part.is_quantised && difference.sums.failures <= ties_share * count &&
      difference.worst * quantised_allowance <= 1)
    return false;
  return difference.sums.unbounded > 0 || (count - difference.sums.failures) / count < matched_;
}

bool Expectation::are_equal(const Region& actual, const std::byte* expected, const std::byte* only) const {
  std::vector<Comparison> comparisons;
  for (const Part& part : parts_) {
    Comparison& comparison = comparisons.emplace_back(part.comparison);
    comparison.actual = actual;
    comparison.expected = expected;
    comparison.only = only;
    comparison.allowance = {};
  }
  return std::ranges::none_of(device_->compare(comparisons),
                              [](const Difference& one) { return one.first.has_value(); });
}

bool Expectation::is_constant() const {
  const uint64_t size = element_bytes();
  if (compared_count_ == 0) return false;
  if (compared_count_ == 1) return !device_->compare({{region_of(values_).part(0, size)}}).front().first;
  const auto varies = [](const Part& part) {
    return std::ranges::adjacent_find(part.sample, std::not_equal_to{}) != part.sample.end();
  };
  return std::ranges::none_of(parts_, varies) &&
         are_equal(region_of(values_).part(size, actual_.size - size), values_.get(), nullptr);
}

bool Expectation::is_first_contents() const {
  if (buffer_->first_contents() == nullptr || compared_count_ == 0) return false;
  const Region first{buffer_->first_contents() + start(), actual_.size, actual_.space};
  return is_unordered() ? holds_answer_in_any_order(first) : are_equal(first, values_.get(), only_.get());
}

}  // namespace warpsweep
