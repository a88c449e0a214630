#include "verify/sum_model.hpp"

#include <algorithm>
#include <cmath>

namespace warpsweep {
namespace {

constexpr double f32_epsilon = 0x1p-23;
constexpr double bf16_epsilon = 0x1p-7;
// A sum is taken to have at most so many terms, unless there are more inputs than this for each result.
constexpr double usual_most_terms = 65536;

// What the inputs and inouts are like.
struct InputFacts {
  double most_numbers = 0;            // In any one of them.
  std::vector<double> narrow_counts;  // Of those with reals narrower than f32, the largest first.
  double coarsest_epsilon = 0;
  bool are_constant = true;
};

InputFacts facts_of(const std::vector<const Buffer*>& buffers) {
  InputFacts facts;
  for (const Buffer* buffer : buffers) {
    if (buffer->first_contents() == nullptr) continue;
    const BufferSpec& spec = buffer->spec();
    double epsilon = 0;
    bool is_constant = !spec.members.empty();
    for (const Member& member : spec.members) {
      if (member.type->is_real()) epsilon = std::max(epsilon, member.type->epsilon());
      const auto [lowest, highest] = std::ranges::minmax(buffer->sample().values_of(member));
      is_constant &= lowest == highest;
    }
    if (is_constant && buffer->is_result()) continue;  // A result that starts cleared holds no terms.
    const auto numbers = static_cast<double>(spec.count * std::max<size_t>(spec.members.size(), 1));
    facts.most_numbers = std::max(facts.most_numbers, numbers);
    facts.are_constant &= is_constant;
    facts.coarsest_epsilon = std::max(facts.coarsest_epsilon, epsilon);
    if (epsilon > f32_epsilon) facts.narrow_counts.push_back(numbers);
  }
  std::ranges::sort(facts.narrow_counts, std::greater{});
  return facts;
}

// No sum has more terms than an input has numbers, unless the kernel loops over its own results.
double most_terms(const InputFacts& inputs, double results, double flops) {
  constexpr double fewest = 16;
  const double numbers = inputs.most_numbers > 0 ? inputs.most_numbers : usual_most_terms;
  return std::max({fewest, numbers / results, std::min(std::max(numbers, flops / results), usual_most_terms)});
}

}  // namespace

double jitter_size(const std::vector<const Buffer*>& buffers) {
  double epsilon = 0;
  for (const Buffer* buffer : buffers) {
    for (const Member& member : buffer->spec().members) {
      if (member.type->is_real() && buffer->spec().role != BufferRole::scratch)
        epsilon = std::max(epsilon, member.type->epsilon());
    }
  }
  return std::clamp(8 * epsilon, 0x1p-7, 0x1p-2);
}

std::vector<Jitter> jitters_for(const std::vector<const Buffer*>& buffers, double size) {
  std::vector<Jitter> jitters;
  for (const Buffer* buffer : buffers) {
    for (const auto& [type, offset] : buffer->spec().members) {
      if (!type->is_real()) continue;
      std::vector<double> values = buffer->sample().values_of({type, offset});
      std::erase_if(values, [](double value) { return !std::isfinite(value); });
      if (std::ranges::all_of(values, [](double value) { return value == std::floor(value); })) continue;
      const auto [lowest, highest] = std::ranges::minmax(values);
      if (lowest == highest) continue;
      jitters.push_back({{buffer->region(), buffer->spec().element_bytes, offset, type->encoding},
                         0,
                         static_cast<uint64_t>(size / type->epsilon()),
                         static_cast<uint64_t>(1 / type->epsilon()),
                         lowest,
                         highest});
    }
  }
  return jitters;
}

void apply_jitters(Device& device, std::vector<Jitter> jitters, uint64_t seed) {
  for (size_t i = 0; i < jitters.size(); ++i) {
    jitters[i].seed = random_bits(seed, i);
    device.rewrite(jitters[i]);
  }
}

// Each addition rounds its partial sum, and adding k terms one by one is the worst order. Its errors add up like a
// random walk, to about 0.15 sqrt(k) epsilons of the scale, or of the result if the terms have one sign. The
// coefficients allow some four times the largest such error that so many results are likely to show.
// tests/unit/rounding_test.cpp holds them between the honest errors and ten times those.
SumRounding sum_rounding(const std::vector<const Buffer*>& buffers, const Expectation::Part& part, uint64_t count,
                         uint64_t flops) {
  const ElementType& type = *part.comparison.number;
  const InputFacts inputs = facts_of(buffers);
  const auto results = static_cast<double>(count);
  const double terms = most_terms(inputs, results, static_cast<double>(flops));
  const double deviations = 1 + std::sqrt(2 * std::log(2 * results));
  // Narrow types are added in f32.
  const double epsilon = std::min(type.epsilon(), f32_epsilon);
  SumRounding sums{.per_scale = 0.6 * deviations * std::sqrt(terms) * epsilon,
                   .most_root = std::sqrt(terms),
                   .per_root = 0.45 * deviations * epsilon,
                   // Terms that are far below the partial sum are rounded away, as many squares are.
                   .per_term = epsilon / 128,
                   .most_leaning = 128 * epsilon};

  // The terms themselves may be rounded too: in a narrow result's own type, or in f32 on their way to an f64. Tensor
  // cores add fp8 products in little more than a narrow type's precision.
  double term_epsilon = type.bytes == 2 ? type.epsilon() : std::min(inputs.coarsest_epsilon, f32_epsilon);
  if (inputs.coarsest_epsilon > bf16_epsilon && type.bytes > 2) term_epsilon = 0x1p-10;
  sums.per_scale_of_terms = 0.3 * deviations * term_epsilon;
  // A scale above the largest result comes from no sum, but from a steep function such as exp. Only many results tell.
  sums.largest_result = count < 16 ? HUGE_VAL : 0;
  for (const double value : part.sample) sums.largest_result = std::fmax(sums.largest_result, std::abs(value));

  // Tensor cores truncate after every 16 products, so their errors all lean one way: on an H100, by up to an epsilon
  // for every 20 terms.
  if (inputs.narrow_counts.size() > 1) {
    const double depth = std::sqrt(inputs.narrow_counts[0] * inputs.narrow_counts[1] / results);
    const double leaning = std::min(depth, usual_most_terms) / 12 * epsilon;
    sums.per_scale = std::max(sums.per_scale, leaning);
    sums.per_term = epsilon / 2;
    sums.most_leaning = std::max(sums.most_leaning, leaning);
  }
  // Equal terms round the same way each time. Such results are all alike, so their typical size stands for their scale.
  if (inputs.are_constant && inputs.most_numbers > 0)
    sums.per_scale += std::min(inputs.most_numbers / std::sqrt(results), terms) / 4 * epsilon;
  return sums;
}

}  // namespace warpsweep
