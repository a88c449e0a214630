#include "verify/gross_error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "verify/rounding.hpp"
#include "verify/wrong_result.hpp"

namespace warpsweep {
namespace {

[[noreturn]] void leave_unjudged(const std::string& why) { throw CaseEnded(Status::skipped, why); }

// Moves each real by a thousandth, or by one unit in the last place of a narrow type. That breaks any tie among random
// values, and is about what a tensor core loses.
void jitter_reals(Device& device, const Buffer& buffer, uint64_t seed) {
  constexpr double relative_size = 0x1p-10;
  for (const auto& [type, offset] : buffer.spec().members) {
    if (!type->is_real()) continue;
    device.rewrite(Jitter{{buffer.region(), buffer.spec().element_bytes, offset, type->encoding},
                          seed,
                          static_cast<uint64_t>(std::max(relative_size / type->epsilon(), 1.0)),
                          UINT64_MAX,
                          -HUGE_VAL,
                          HUGE_VAL});
  }
}

// Changes one element of a constant input by 1. That moves an argmax anywhere, but a count or a sum hardly at all.
void break_ties(Device& device, const Buffer& buffer, const OtherContents& contents, uint64_t seed) {
  const BufferSpec& spec = buffer.spec();
  const Member& member = spec.members.front();
  const std::vector<double> values = buffer.sample().values_of(member);
  if (member.type->is_real() != contents.is_for_reals || std::ranges::count(values, contents.low) < std::ssize(values))
    return;
  std::array<char, 8> number{};
  store_number(*member.type, contents.low + (seed % 2 == 0 ? 1 : -1), number.data());
  const uint64_t index = random_bits(seed, 0) % spec.count;
  device.generate(buffer.region().part(index * spec.element_bytes, member.type->bytes), 1,
                  generator_of({number.data(), number.size()}, 1));
}

// One number of each element of a result that has failed its ordinary comparison.
class SuspectNumbers {
 public:
  SuspectNumbers(const ReadyCase& ready, const Trial& trial, const Expectation& expectation,
                 const Comparison& comparison)
      : ready_(&ready), trial_(&trial), expectation_(&expectation), comparison_(comparison) {
    comparison_.nan_matches = NanMatches::nothing;
    comparison_.mask = nullptr;
  }

  void judge() const {
    const Region spare{spare_.get(), comparison_.actual.size, comparison_.actual.space};
    device().fill(spare, 0);
    const Comparison lenient = lenient_comparison(spare);
    const Difference found = device().compare({lenient}).front();
    const auto count = static_cast<double>(expectation_->compared_count());
    const bool are_finite = found.sums.unbounded == 0;
    if (are_finite && (count - found.sums.failures) / count >= expectation_->matched()) return;
    if (are_finite && is_reference_stuck())
      leave_unjudged("the reference gives one value throughout " + label() + ", and may be the one at fault");
    const std::string text = message(found);
    if (are_finite && (has_constant_contents() ? jumps_anywhere(spare) : are_most_failures_unsteady(lenient)))
      leave_unjudged(label() + " moves about as far as its error when the inputs are nudged, as a tie would");
    throw WrongResult(text, {});
  }

 private:
  [[nodiscard]] Device& device() const { return ready_->device; }
  [[nodiscard]] const ElementType& type() const { return *comparison_.number; }
  [[nodiscard]] const std::string& label() const { return expectation_->buffer().spec().label; }

  [[nodiscard]] bool has_constant_contents() const {
    const std::optional<OtherContents>& contents = trial_->alteration.contents;
    return contents && contents->low == contents->high;
  }
  [[nodiscard]] Difference compare(const Region& actual, const std::byte* expected, double allowed) const {
    Comparison plain = comparison_;
    plain.actual = actual;
    plain.expected = expected;
    plain.allowance = {{allowed, 0}};
    return device().compare({plain}).front();
  }
  // Infinite if either side is not finite.
  [[nodiscard]] double largest_gap(const Region& actual, const std::byte* expected) const {
    return compare(actual, expected, 1).worst;
  }

  // A reference whose maximum starts at 0 gives nothing but 0 for negative inputs.
  [[nodiscard]] bool is_reference_stuck() const {
    return trial_->has_extreme_contents && !has_constant_contents() && expectation_->is_from_reference() &&
           expectation_->is_constant();
  }

  // Partial results may be some times larger than the answer, and may then rightly overflow.
  [[nodiscard]] bool may_overflow(double largest) const {
    constexpr double headroom = 16;
    std::array<std::byte, 8> number{};
    if (!type().is_real() || !std::isfinite(largest)) return !std::isfinite(largest);
    store_number(type(), headroom * largest, number.data());
    const double stored = real_value(type(), number.data());
    return !std::isfinite(stored) || stored < headroom * largest / 2;
  }

  // Adding k terms of one sign one by one may lose k epsilons, in the variant or in the reference. And a result near 0
  // may be a difference of numbers of the inputs' size.
  [[nodiscard]] Comparison lenient_comparison(const Region& zeros) const {
    constexpr double sum_epsilon = 0x1p-23, share_of_inputs = 1e-5;
    const double largest = largest_gap(expectation_->answer(), zeros.data);
    if (may_overflow(largest))
      leave_unjudged("the right answer for " + label() + " is not finite, or nearly overflows");
    double terms = static_cast<double>(ready_->fixture.work().flops) / 2;
    for (const Buffer* buffer : ready_->fixture.buffers()) {
      if (buffer->first_contents() != nullptr) terms = std::max(terms, static_cast<double>(buffer->spec().count));
    }
    const double results = std::max(compare(expectation_->answer(), zeros.data, 0).sums.failures, 1.0);
    Comparison lenient = comparison_;
    Allowance& allowance = lenient.allowance;
    allowance.least = std::max(
        {allowance.least, trial_->leeway * largest, share_of_inputs * input_size_of(ready_->fixture.buffers())});
    if (type().is_real()) allowance.tolerance.relative += terms / results * sum_epsilon;
    return lenient;
  }

  [[nodiscard]] std::string message(const Difference& found) const {
    const auto text_at = [&](const Region& region) {
      return number_text(type(), read_number(device(), comparison_, region, found.worst_index).data());
    };
    return fmt::format("{:.0f} of {} elements {} far off; at worst, {} has {} at index {}, where {} {}",
                       found.sums.failures, expectation_->compared_count(), found.sums.failures == 1 ? "is" : "are",
                       label(), text_at(comparison_.actual), expectation_->index_in_buffer(found.worst_index),
                       text_at(expectation_->answer()),
                       expectation_->is_from_reference() ? "is the reference's" : "is expected");
  }

  void launch_nudged(uint64_t number) const {
    Checker checker(*ready_);
    checker.start_afresh(Poison::all_ones, Poison::all_ones);
    uint64_t seed = number;
    for (const Buffer* buffer : ready_->fixture.buffers()) {
      if (buffer->first_contents() == nullptr) continue;
      jitter_reals(device(), *buffer, random_bits(++seed, number));
      if (has_constant_contents()) break_ties(device(), *buffer, *trial_->alteration.contents, number);
    }
    try {
      checker.launch();
    } catch (const CaseEnded& ended) {
      leave_unjudged(std::string("with its inputs nudged, ") + ended.what());
    }
    reset_inputs(ready_->fixture.buffers());
    expectation_->arrange();
  }

  // A constant's ties are broken in only one place, so any result may be the one that jumps. Nudged launches are
  // compared with each other, and not with the plain one, since a counter that has just wrapped jumps at any nudge.
  [[nodiscard]] bool jumps_anywhere(const Region& saved) const {
    const double error = largest_gap(comparison_.actual, comparison_.expected);
    launch_nudged(0);
    device().copy(saved, comparison_.actual.data);
    for (uint64_t number = 1; number < nudges; ++number) {
      launch_nudged(number);
      if (largest_gap(comparison_.actual, saved.data) >= unsteady_share * error) return true;
    }
    return false;
  }

  // The worst failure in each of some stretches of the result.
  [[nodiscard]] std::vector<uint64_t> some_failures(const Comparison& lenient) const {
    constexpr uint64_t most_stretches = 64;
    const uint64_t bytes = lenient.element_bytes, count = lenient.actual.size / bytes;
    const uint64_t length = (count + most_stretches - 1) / most_stretches;
    std::vector<uint64_t> failures;
    for (uint64_t first = 0; first < count; first += length) {
      Comparison stretch = lenient;
      stretch.actual = lenient.actual.part(first * bytes, std::min(length, count - first) * bytes);
      stretch.expected += first * bytes;
      if (stretch.only != nullptr) stretch.only += first;
      if (stretch.allowance.sums.scales != nullptr) stretch.allowance.sums.scales += first;
      if (const Difference found = device().compare({stretch}).front(); found.first)
        failures.push_back(first + found.worst_index);
    }
    return failures;
  }

  [[nodiscard]] bool are_most_failures_unsteady(const Comparison& lenient) const {
    struct Failure {
      uint64_t index;
      long double value, error;
    };
    const auto value_at = [&](const Region& region, uint64_t index) {
      return number_value(type(), read_number(device(), comparison_, region, index).data());
    };
    std::vector<Failure> steady;
    for (const uint64_t index : some_failures(lenient)) {
      const long double value = value_at(comparison_.actual, index);
      steady.push_back({index, value, std::abs(value - value_at(expectation_->answer(), index))});
    }
    const size_t half = steady.size() / 2;
    for (uint64_t number = 0; number < nudges && steady.size() > half; ++number) {
      launch_nudged(number);
      std::erase_if(steady, [&](const Failure& one) {
        return !(std::abs(value_at(comparison_.actual, one.index) - one.value) < unsteady_share * one.error);
      });
    }
    return steady.size() <= half;
  }

  // A nudge turns a tie of two the other way about half the time. A result is unsteady if a nudge moves it by this
  // share of its error.
  static constexpr uint64_t nudges = 10;
  static constexpr double unsteady_share = 1.0 / 16;

  const ReadyCase* ready_;
  const Trial* trial_;
  const Expectation* expectation_;
  Comparison comparison_;
  Allocation spare_ = device().allocate(comparison_.actual.space, comparison_.actual.size);
};

bool has_real_inputs(const Fixture& fixture) {
  return std::ranges::any_of(fixture.buffers(), [](const Buffer* buffer) {
    return buffer->first_contents() != nullptr && buffer->spec().has_reals();
  });
}

}  // namespace

void require_no_gross_error(const ReadyCase& ready, const Trial& trial) {
  for (const PartFinding& finding : compare_results(ready.device, ready.fixture.expectations(), false)) {
    if (!finding.fails()) continue;
    Comparison comparison = finding.part->comparison;
    if (comparison.number != nullptr) {
      SuspectNumbers(ready, trial, *finding.expectation, comparison).judge();
      continue;
    }
    // Bits that come from integers alone have met no rounding, so there any error counts.
    if (!trial.has_extreme_contents && !has_real_inputs(ready.fixture))
      require_right(ready.device, {finding}, Poison::all_ones, {});
    for (const auto& [type, offset] : finding.expectation->buffer().spec().members) {
      comparison.number = type;
      comparison.number_offset = offset;
      if (!type->is_real()) SuspectNumbers(ready, trial, *finding.expectation, comparison).judge();
    }
  }
}

}  // namespace warpsweep
