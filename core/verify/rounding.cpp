#include "verify/rounding.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "verify/saved_results.hpp"
#include "verify/sum_model.hpp"

namespace warpsweep {
namespace {

using Part = Expectation::Part;

constexpr uint64_t most_sampled_scales = 4096;

// Raises the part's scales to what the jittered launch shows, and sets their typical size. The sample of the scales
// lies after the scales themselves.
void note_movement(Device& device, const Expectation& expectation, Part& part, std::byte* unjittered, double jitter) {
  Comparison& comparison = part.comparison;
  const Region& actual = expectation.actual();
  const uint64_t count = actual.size / comparison.element_bytes;
  const uint64_t stride = (count + most_sampled_scales - 1) / most_sampled_scales;
  std::vector<uint16_t> sample((count + stride - 1) / stride * 2);
  const uint64_t bytes = (count + sample.size()) * sizeof(uint16_t);
  if (!part.scales) {
    part.scales = device.allocate(actual.space, bytes);
    device.fill({part.scales.get(), bytes, actual.space}, 0);
  }
  auto* scales = reinterpret_cast<uint16_t*>(part.scales.get());
  device.rewrite(Movement{{actual, comparison.element_bytes, comparison.number_offset, comparison.number->encoding},
                          unjittered,
                          jitter,
                          scales,
                          scales + count,
                          stride});
  device.read(sample.data(),
              {reinterpret_cast<std::byte*>(scales + count), sample.size() * sizeof(uint16_t), actual.space});
  std::vector<double> moved;
  std::vector<double> ratios;
  for (size_t i = 0; i < sample.size(); i += 2) {
    // Packing makes many scales equal, and `typical_size` would take those for fillers.
    moved.push_back(unpacked_scale(sample[i]) * (1 + 0x1p-20 * static_cast<double>(i)));
    ratios.push_back(moved.back() / unpacked_scale(sample[i + 1]));
  }
  SumRounding& sums = comparison.allowance.sums;
  sums.scales = scales;
  sums.typical_scale = typical_size(moved);
  sums.typical_ratio = std::min(typical_size(ratios), 1.0);
  ++part.jittered_launches;
}

class RoundingLearner {
 public:
  RoundingLearner(Device& device, const std::vector<const Buffer*>& buffers,
                  const std::vector<Expectation*>& expectations, const Jittering& jittering)
      : device_(&device), buffers_(&buffers), jittering_(&jittering), jitter_(jitter_size(buffers)) {
    for (Expectation* expectation : expectations) {
      for (Part& part : expectation->parts()) {
        if (!part.has_default_tolerance || expectation->compared_count() == 0) continue;
        parts_.emplace_back(expectation, &part);
        SumRounding& sums = part.comparison.allowance.sums;
        if (sums.per_scale == 0) sums = sum_rounding(buffers, part, expectation->compared_count(), jittering.flops);
      }
    }
  }

  void learn() {
    const bool has_watched = watch();
    const double input_size = input_size_of(*buffers_);
    // Where no movement was seen, or too little of it, the answer's own typical size must serve as a scale.
    for (const auto& [expectation, part] : parts_) {
      SumRounding& sums = part->comparison.allowance.sums;
      const bool lacks_scales = sums.typical_scale == 0 || (!has_watched && part->jittered_launches < usual_launches);
      sums.least_scale = lacks_scales ? typical_or_only_size(*expectation, *part) : 0;
      // Small results may be differences of numbers of the inputs' size, as exp(x) - 1 is.
      const double epsilon = std::min(part->comparison.number->epsilon(), 0x1p-23);
      double& least = part->comparison.allowance.least;
      least = std::max(least, epsilon * std::min(16 * input_size, 1024 * part->typical()));
      part->has_long_tail = part->has_long_tail || has_long_tail(*expectation, *part);
    }
  }

 private:
  static constexpr uint64_t usual_launches = 4, most_launches = 12;

  // An answer with one value throughout has no typical size.
  static double typical_or_only_size(const Expectation& expectation, const Part& part) {
    return expectation.is_constant() && std::isfinite(part.sample.front()) ? std::abs(part.sample.front())
                                                                           : part.typical();
  }

  // False if the launches were cut short, or nothing can be jittered.
  bool watch() {
    const std::vector<Jitter> jitters = jitters_for(*buffers_, jitter_);
    if (jitters.empty() || std::ranges::all_of(parts_, [](const auto& one) { return one.first->is_unordered(); }))
      return false;
    const SavedResults saved(*device_, *buffers_);
    double failures = HUGE_VAL;
    for (uint64_t launches = 1; launches <= most_launches; ++launches) {
      if (!jittering_->launch([&] { jitter_inputs(jitters); })) {
        restore(saved);
        return false;
      }
      for (const auto& [expectation, part] : parts_) {
        if (!expectation->is_unordered())
          note_movement(*device_, *expectation, *part, saved.copy_for(*expectation), jitter_);
      }
      restore(saved);
      const double earlier = std::exchange(failures, count_failures());
      // Chance leaves a few results with too small a scale, and each launch mends most of those. A fault stays.
      constexpr double few = 16;
      if (failures == 0 ? launches >= fewest_launches() : launches > 2 && failures > std::max(few, 0.75 * earlier))
        break;
    }
    if (std::ranges::any_of(parts_, needs_input_count)) count_inputs(jitters, saved);
    return true;
  }

  // Only a part of many wide reals needs to know how many inputs its results have.
  static bool needs_input_count(const std::pair<const Expectation*, Part*>& one) {
    const auto& [expectation, part] = one;
    return !part->has_few_inputs.has_value() && part->comparison.number->bytes >= sizeof(float) && part->scales &&
           part->comparison.allowance.sums.typical_scale > 0 && expectation->compared_count() >= 64;
  }

  // With one input element in 16 jittered, nearly every long sum moves.
  void count_inputs(std::vector<Jitter> jitters, const SavedResults& saved) const {
    for (Jitter& jitter : jitters) jitter.one_in = 16;
    const bool has_launched = jittering_->launch([&] { jitter_inputs(jitters); });
    for (const auto& one : parts_) {
      if (!has_launched || !needs_input_count(one)) continue;
      const auto& [expectation, part] = one;
      Comparison with_plain = part->comparison;
      with_plain.expected = saved.copy_for(*expectation);
      with_plain.allowance = {};
      const double moved = device_->compare({with_plain}).front().sums.failures;
      part->has_few_inputs = 3 * moved < static_cast<double>(expectation->compared_count());
    }
    restore(saved);
  }

  // A fault in a few elements leaves the rest within a few roundings.
  [[nodiscard]] bool has_long_tail(const Expectation& expectation, const Part& part) const {
    if (!part.has_few_inputs.value_or(false)) return false;
    Comparison strict = part.comparison;
    strict.allowance = default_allowance(*strict.number, part.typical(), *buffers_);
    const std::vector<Difference> found = device_->compare({part.comparison, strict});
    const double beyond_allowance = found.front().sums.failures;
    const double beyond_few_roundings = found.back().sums.failures;
    return beyond_allowance > 0 &&
           beyond_few_roundings >
               std::max(8 * beyond_allowance, static_cast<double>(expectation.compared_count()) / 10);
  }

  // A few results cannot borrow a typical scale from each other, so they need more launches.
  [[nodiscard]] uint64_t fewest_launches() const {
    const bool are_few = std::ranges::any_of(parts_, [](const auto& one) { return one.first->compared_count() < 16; });
    return !jittering_->must_last ? 2 : are_few ? 2 * usual_launches : usual_launches;
  }

  void jitter_inputs(const std::vector<Jitter>& jitters) const {
    uint64_t launch = 0;
    for (const auto& [expectation, part] : parts_) launch = std::max(launch, part->jittered_launches);
    apply_jitters(*device_, jitters, random_bits(1, launch));
  }

  void restore(const SavedResults& saved) const {
    reset_inputs(*buffers_);
    saved.restore();
  }

  [[nodiscard]] double count_failures() const {
    double failures = 0;
    for (const auto& [expectation, part] : parts_) {
      const Difference difference = device_->compare({part->comparison}).front();
      if (expectation->fails(*part, difference)) failures += difference.sums.failures;
    }
    return failures;
  }

  Device* device_;
  const std::vector<const Buffer*>* buffers_;
  const Jittering* jittering_;
  double jitter_;
  std::vector<std::pair<const Expectation*, Part*>> parts_;
};

}  // namespace

double input_size_of(const std::vector<const Buffer*>& buffers) {
  double size = 1;
  for (const Buffer* buffer : buffers) {
    for (const Member& member : buffer->spec().members) {
      if (member.type->is_real()) size = std::max(size, typical_size(buffer->sample().values_of(member)));
    }
  }
  return size;
}

// The least error covers a difference of near values, such as 1 - exp(-x), which keeps its operands' error. Those
// operands are no larger than a typical result, and seldom far larger than the inputs.
Allowance default_allowance(const ElementType& type, double typical, const std::vector<const Buffer*>& buffers) {
  const double share = type.typical_epsilons * type.epsilon();
  const double least = std::min(share * typical, std::max(4 * share, 0x1p-10) * input_size_of(buffers));
  return {{type.least_tolerance, type.usual_epsilons * type.epsilon()}, least};
}

void learn_rounding(Device& device, const std::vector<const Buffer*>& buffers,
                    const std::vector<Expectation*>& expectations, const Jittering& jittering) {
  RoundingLearner(device, buffers, expectations, jittering).learn();
}

double allowed_error(Device& device, const Expectation& expectation, const Part& part, uint64_t index) {
  const Comparison& comparison = part.comparison;
  const Region answer = expectation.answer();
  const std::string expected = read_number(device, comparison, answer, index);
  Allowance allowance = comparison.allowance;
  uint16_t scale = 0;
  if (part.scales) device.read(&scale, {part.scales.get() + index * sizeof scale, sizeof scale, answer.space});
  allowance.sums.scales = &scale;
  return allowance.at(static_cast<double>(number_value(*comparison.number, expected.data())), 0);
}

}  // namespace warpsweep
