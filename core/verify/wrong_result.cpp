#include "verify/wrong_result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "verify/rounding.hpp"
#include "verify/tolerances.hpp"

namespace warpsweep {
namespace {

// A failure, surveyed, with the bytes of its worst element.
class WorstElement {
 public:
  WorstElement(Device& device, const PartFinding& failure) : device_(&device), finding_(failure) {
    const BufferSpec& spec = failure.expectation->buffer().spec();
    Comparison comparison = failure.part->comparison;
    const uint64_t first = failure.difference.first.value_or(0);
    start_ = comparison.number != nullptr ? comparison.number_offset : first % spec.element_bytes;
    // Where bits were compared, the first wrong byte shows which integer to survey.
    const auto member =
        std::ranges::find_if(spec.members, [&](const Member& one) { return start_ - one.offset < one.type->bytes; });
    if (comparison.number == nullptr && member != spec.members.end()) {
      comparison.number = member->type;
      comparison.number_offset = start_ = member->offset;
    }
    type_ = comparison.number;
    comparison.is_survey = true;
    finding_.difference = device.compare({comparison}).front();
    index_ = type_ != nullptr ? finding_.difference.worst_index : first / spec.element_bytes;
    const uint64_t offset = index_ * spec.element_bytes + start_;
    device.read(found_.data(), comparison.actual.part(offset, bytes()));
    device.read(wanted_.data(), failure.expectation->answer().part(offset, bytes()));
  }

  [[nodiscard]] const PartFinding& finding() const { return finding_; }

  [[nodiscard]] bool is_unwritten(std::optional<Poison> poison) const {
    const BufferSpec& spec = expectation().buffer().spec();
    return spec.role == BufferRole::output && poison.value_or(Poison::zeros) != Poison::zeros &&
           std::all_of(found_.data(), found_.data() + bytes(),
                       [&](uint8_t byte) { return byte == spec.byte_of(*poison); });
  }
  [[nodiscard]] bool expects_nan_in_vain() const {
    return type_ != nullptr && std::isnan(number_value(*type_, wanted_.data())) &&
           finding_.part->comparison.nan_matches != NanMatches::any_nan;
  }

  [[nodiscard]] std::string message(std::optional<Poison> poison) const {
    const std::string& label = expectation().buffer().spec().label;
    if (expects_nan_in_vain()) return nan_message();
    std::string worst = is_unwritten(poison) ? fmt::format("{} was not written at {}, where {} is expected", label,
                                                           place(), text(wanted_))
                                             : fmt::format("{} has {} at {}, where {} is expected{}", label,
                                                           text(found_), place(), text(wanted_), limit());
    if (type_ == nullptr) return worst;
    const auto failures = static_cast<uint64_t>(finding_.difference.sums.failures);
    const uint64_t first = finding_.difference.first.value_or(0) / expectation().buffer().spec().element_bytes;
    return fmt::format(
        "{} of {} {}{}{}", failures, expectation().compared_count(),
        failures == 1 ? "elements is wrong: " : "elements are wrong; at worst, ", worst,
        first == index_ ? "" : fmt::format("; the first is at index {}", expectation().index_in_buffer(first)));
  }

 private:
  using Bytes = std::array<uint8_t, 8>;

  [[nodiscard]] const Expectation& expectation() const { return *finding_.expectation; }
  [[nodiscard]] uint64_t bytes() const { return type_ != nullptr ? type_->bytes : 1; }
  [[nodiscard]] std::string text(const Bytes& value) const {
    return type_ != nullptr ? number_text(*type_, value.data()) : fmt::format("{:#04x}", value.front());
  }
  [[nodiscard]] std::string place() const {
    const bool is_whole_element = bytes() == expectation().buffer().spec().element_bytes;
    return fmt::format("index {}{}{}", expectation().index_in_buffer(index_),
                       is_whole_element ? "" : fmt::format(" (byte {} of the element)", start_),
                       expectation().is_unordered() ? " once sorted" : "");
  }
  [[nodiscard]] std::string limit() const {
    const Expectation::Part& part = *finding_.part;
    if (part.comparison.number == nullptr || !std::isfinite(number_value(*type_, wanted_.data()))) return "";
    if (part.has_default_tolerance)
      return fmt::format(", and rounding explains {:.2g}", allowed_error(*device_, expectation(), part, index_));
    const std::string stated = stated_text(expectation(), part);
    return stated.empty() ? "" : ", within " + stated;
  }
  [[nodiscard]] std::string nan_message() const {
    const bool is_described = expectation().asked().is_described;
    return fmt::format("the right answer for {} has nan at {}, so an input may need a range; if that is meant, give {}",
                       expectation().buffer().spec().label, place(),
                       is_described
                           ? "it a `tolerance` of {absolute: 0, relative: 0}, or leave such elements out with `only`"
                           : "expect() ws::exactly");
  }

  Device* device_;
  PartFinding finding_;
  const ElementType* type_ = nullptr;  // Null if the wrong byte lies in no number.
  uint64_t index_ = 0, start_ = 0;     // Of the element, and of the number or byte within it.
  Bytes found_{}, wanted_{};
};

std::string drift_text(const PartFinding& finding) {
  const auto& [expectation, part, difference] = finding;
  const double mean = difference.sums.error / static_cast<double>(expectation->compared_count());
  return fmt::format(
      "{:.0f} of {} elements of {} are off, nearly all one way, by {:.2g} ({:.0f} ε) on average; each has only a few "
      "inputs, so rounding does not explain that: look for a missing term, or state a `tolerance`",
      difference.sums.differing, expectation->compared_count(), expectation->buffer().spec().label, mean,
      mean / part->comparison.number->epsilon());
}

std::string undone_text(const PartFinding& finding) {
  const auto& [expectation, part, difference] = finding;
  const ErrorSums& sums = difference.sums;
  const std::string& label = expectation->buffer().spec().label;
  const std::string origin = part->origin == &expectation->buffer() ? "its first contents" : part->origin->spec().label;
  if (sums.undone < sums.changed / 4) {
    return fmt::format("{} still has the values of {} in {:.0f} of the {:.0f} elements that should clearly change",
                       label, origin, sums.stuck, sums.clear_steps);
  }
  return fmt::format(
      "{} lies little nearer the answer than {}: {:.0f} of its elements should change, and their errors are on average "
      "{:.0f}% of those changes",
      label, origin, sums.changed, 100 * sums.undone / sums.changed);
}

}  // namespace

void rethrow_with(const std::string& before, const CaseEnded& ended, const std::string& after) {
  const std::string message = before + ended.what() + after;
  if (const auto* wrong = dynamic_cast<const WrongResult*>(&ended)) throw WrongResult(message, wrong->facts);
  throw CaseEnded(ended.status(), message, ended.cause());
}

void require_right(Device& device, const Findings& findings, std::optional<Poison> poison,
                   const std::vector<Accuracy>& accuracy) {
  const auto undone = std::ranges::find_if(findings, &PartFinding::is_undone);
  const PartFinding* failure = worst_failure(findings);
  if (failure == nullptr && undone != findings.end())
    throw WrongResult(undone_text(*undone), {.contradicts_reference = undone->expectation->is_from_reference()});
  if (const auto drifting = std::ranges::find_if(findings, &PartFinding::drifts);
      failure == nullptr && drifting != findings.end())
    throw WrongResult(drift_text(*drifting), {.accuracy = accuracy});
  if (failure == nullptr) return;
  const WorstElement worst(device, *failure);
  const std::string advice = undone == findings.end() ? tolerance_advice(device, findings) : "";
  const bool contradicts_reference =
      failure->expectation->is_from_reference() && !worst.is_unwritten(poison) && !worst.expects_nan_in_vain();
  throw WrongResult(
      worst.message(poison) + advice,
      {worst_error_in(findings), !advice.empty(), contradicts_reference,
       contradicts_reference ? fingerprint_of(worst.finding()) : std::nullopt, accuracy, worst.is_unwritten(poison)});
}

WrongResult past_failure(const PartFinding& finding) {
  const auto& [expectation, part, difference] = finding;
  const uint64_t index = part->comparison.number != nullptr
                             ? difference.worst_index
                             : difference.first.value_or(0) / part->comparison.element_bytes;
  const std::string size =
      std::isfinite(finding.worst()) ? fmt::format(", by {:.3g} times the tolerance", finding.worst()) : "";
  return {fmt::format("{} was wrong at index {}{}", expectation->buffer().spec().label,
                      expectation->index_in_buffer(index), size),
          {.worst = finding.worst(), .contradicts_reference = expectation->is_from_reference()}};
}

}  // namespace warpsweep
