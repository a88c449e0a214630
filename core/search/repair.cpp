#include "search/repair.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "model/text.hpp"
#include "plan/listing.hpp"

namespace warpsweep {
namespace {

constexpr uint32_t most_values_to_scan = 32;
constexpr double distance_of_error = 100;

bool passes_one(Binding& binding, size_t index, double& work) {
  const Space::Condition& condition = binding.space().conditions()[index];
  work -= static_cast<double>(condition.cost);
  try {
    return binding.passes(condition);
  } catch (const UserError&) {
    work -= Listing::work_of_error;
    return false;
  }
}

// Of a condition that is false: how far apart the sides of its comparison are, on a scale that a huge gap cannot swamp.
double distance_from_true(Binding& binding, const Expression& condition) {
  using Kind = Expression::Kind;
  if (condition.kind == Kind::logical_or || condition.kind == Kind::logical_and) {
    double least = HUGE_VAL;
    double sum = 0;
    for (const Expression& part : condition.operands) {
      const double distance = binding.evaluate(part) == Value(int64_t{0}) ? distance_from_true(binding, part) : 0;
      least = std::min(least, distance);
      sum += distance;
    }
    return condition.kind == Kind::logical_or ? least : sum;
  }
  if (!condition.is_condition() || condition.kind == Kind::logical_not) return 1;
  const Value left = binding.evaluate(condition.operands.front());
  const Value right = binding.evaluate(condition.operands.back());
  if (is_word(left) || is_word(right)) return 1;
  return 1 + std::log1p(std::abs(to_real(left, condition.where, "") - to_real(right, condition.where, "")));
}

// 0 where they all pass.
double distance_from_legal(Binding& binding, const std::vector<size_t>& conditions, double& work) {
  double sum = 0;
  for (const size_t index : conditions) {
    if (passes_one(binding, index, work)) continue;
    const Space::Condition& condition = binding.space().conditions()[index];
    work -= static_cast<double>(condition.cost);
    try {
      sum += condition.expression ? distance_from_true(binding, *condition.expression) : 1;
    } catch (const UserError&) {
      work -= Listing::work_of_error;
      sum += distance_of_error;
    }
  }
  return sum;
}

}  // namespace

bool passes_all(Binding& binding, const std::vector<size_t>& conditions, double& work) {
  return std::ranges::all_of(conditions, [&](size_t index) { return passes_one(binding, index, work); });
}

bool solve_for(Binding& binding, size_t choice, const std::vector<size_t>& conditions, Random& random, double& work) {
  const int64_t size = binding.space().choices()[choice].size;
  const int64_t start = binding.point()[choice];
  const int64_t side = random.below(2) == 0 ? 1 : -1;
  int64_t best = start;
  double least = distance_from_legal(binding, conditions, work);
  const auto is_better = [&](int64_t index) {
    if (index < 0 || index >= size || least == 0) return false;
    binding.set(choice, static_cast<uint32_t>(index));
    const double distance = distance_from_legal(binding, conditions, work);
    if (distance >= least) return false;
    least = distance;
    best = index;
    return true;
  };
  const auto try_both_ways = [&](int64_t from, int64_t step) {
    if (!is_better(from + side * step)) is_better(from - side * step);
  };
  for (int64_t step = 1; step < std::min<int64_t>(size, most_values_to_scan); ++step) {
    is_better(start + side * step);
    is_better(start - side * step);
  }
  if (size > most_values_to_scan) {
    for (auto step = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(size))); step > 0; step /= 2) {
      try_both_ways(best, step);
      try_both_ways(best, step);
    }
  }
  binding.set(choice, static_cast<uint32_t>(best));
  return least == 0;
}

bool repair(Binding& binding, const Group& group, std::optional<size_t> kept, Random& random, double& work) {
  const Space& space = binding.space();
  for (size_t moves_left = 2 + 2 * group.conditions.size();; --moves_left) {
    std::vector<size_t> broken;
    std::ranges::copy_if(group.conditions, std::back_inserter(broken),
                         [&](size_t index) { return !passes_one(binding, index, work); });
    if (broken.empty()) return true;
    const size_t aim = broken[random.below(broken.size())];
    std::vector<size_t> movable;
    std::ranges::copy_if(space.conditions()[aim].choices, std::back_inserter(movable),
                         [&](size_t choice) { return choice != kept && contains(group.choices, choice); });
    if (movable.empty() || moves_left == 0 || work < 0) return false;
    const size_t choice = movable[random.below(movable.size())];
    // Along a chain such as `a == 2 * b and b == 2 * c`, mending one link must be allowed to break the next.
    const uint32_t before = binding.point()[choice];
    if (!solve_for(binding, choice, space.choices()[choice].conditions, random, work) &&
        (binding.point()[choice] == before || !passes_one(binding, aim, work)))
      solve_for(binding, choice, {aim}, random, work);
  }
}

}  // namespace warpsweep
