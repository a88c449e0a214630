#include "search/defaults.hpp"

#include <cmath>
#include <cstdlib>

#include "plan/binding.hpp"

namespace warpsweep {
namespace {

// A longer axis is looked at in strides, and then again near the best of those.
constexpr uint32_t most_values_compared = 4096;

double gap_between(const Value& value, const Value& wanted) {
  if (is_word(value) || is_word(wanted)) return value == wanted ? 0 : 1;
  return std::abs(std::asinh(to_real(value, {}, "")) - std::asinh(to_real(wanted, {}, "")));
}

std::vector<Value> default_of(const Space& space, const Space::Dimension& dimension) {
  if (dimension.parameter != nullptr) return {dimension.parameter->preset};
  if (dimension.type != AxisType::block) return {"auto"};
  const Dim3& block = space.variant().block;
  return {static_cast<int64_t>(block.x), static_cast<int64_t>(block.y), static_cast<int64_t>(block.z)};
}

double gap_from_wanted(Binding& binding, size_t index, const Pins& pins) {
  constexpr double far = 1000;
  const Space::Dimension& dimension = binding.space().dimensions()[index];
  try {
    const std::vector<Value>& sides = binding.value_of(index);
    if (const auto pin = pins.find(dimension.name); pin != pins.end()) {
      const bool is_shape = dimension.type == AxisType::block || dimension.type == AxisType::grid;
      if ((is_shape ? shape_text(sides, dimension.type, {}) : to_text(sides.front())) == pin->second) return 0;
      // The strides along a long axis need to know which way the value lies.
      return far + gap_between(sides.front(), std::strtod(pin->second.c_str(), nullptr));
    }
    double gap = 0;
    for (size_t side = 0; const Value& wanted : default_of(binding.space(), dimension)) {
      gap += gap_between(side < sides.size() ? sides[side] : Value(int64_t{1}), wanted);
      ++side;
    }
    return gap;
  } catch (const UserError&) {
    return 2 * far;
  }
}

}  // namespace

Point nearest_to_defaults(const Slice& slice, const Pins& pins) {
  Binding binding(*slice.space);
  binding.move_to(slice.base);
  for (const size_t choice : slice.choices) {
    const Space::Choice& axes = slice.space->choices()[choice];
    uint64_t best = 0;
    for (uint64_t reach = axes.size; reach > 0;) {
      const uint64_t stride = reach / most_values_compared + 1;
      const uint64_t end = std::min<uint64_t>(best + reach + 1, axes.size);
      double least = HUGE_VAL;
      for (uint64_t position = best - std::min(best, reach); position < end; position += stride) {
        binding.set(choice, static_cast<uint32_t>(position));
        double gap = 0;
        for (const size_t dimension : axes.dimensions) gap += gap_from_wanted(binding, dimension, pins);
        if (gap < least) best = position;
        least = std::min(least, gap);
      }
      reach = stride - 1;
    }
    binding.set(choice, static_cast<uint32_t>(best));
  }
  return binding.point();
}

}  // namespace warpsweep
