#include "plan/groups.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <numeric>

namespace warpsweep {
namespace {

std::vector<size_t> choices_among(const Space::Condition& condition, const std::vector<size_t>& choices) {
  std::vector<size_t> common;
  std::ranges::set_intersection(condition.choices, choices, std::back_inserter(common));
  return common;
}

}  // namespace

Slice whole_of(const Space& space) {
  Slice slice{&space, Point(space.choices().size()), space.all_choices(),
              std::vector<size_t>(space.conditions().size())};
  std::iota(slice.conditions.begin(), slice.conditions.end(), 0);
  return slice;
}

Slice problems_of(const Space& space) {
  Slice slice = whole_of(space);
  slice.choices = space.problem_choices();
  std::erase_if(slice.conditions,
                [&](size_t one) { return !std::ranges::includes(slice.choices, space.conditions()[one].choices); });
  return slice;
}

std::vector<Group> groups_of(const Slice& slice) {
  const Space& space = *slice.space;
  boost::disjoint_sets_with_storage<> tied(space.choices().size());
  for (const size_t condition : slice.conditions) {
    const std::vector<size_t> read = choices_among(space.conditions()[condition], slice.choices);
    for (const size_t choice : read) tied.union_set(read.front(), choice);
  }
  std::vector<Group> groups;
  std::map<size_t, Group> by_leader;
  for (const size_t choice : slice.choices) by_leader[tied.find_set(choice)].choices.push_back(choice);
  for (const size_t condition : slice.conditions) {
    const std::vector<size_t> read = choices_among(space.conditions()[condition], slice.choices);
    (read.empty() ? groups.emplace_back() : by_leader[tied.find_set(read.front())]).conditions.push_back(condition);
  }
  for (auto& [leader, group] : by_leader) groups.push_back(std::move(group));
  return groups;
}

std::vector<Step> steps_through(const Space& space, const Group& group) {
  std::vector<Step> steps;
  std::vector<size_t> unbound = group.choices;
  std::vector<size_t> untested = group.conditions;
  const auto lacking = [&](size_t condition) { return choices_among(space.conditions()[condition], unbound); };
  while (!unbound.empty()) {
    // The smallest choice of the condition that is nearest to being testable.
    const auto nearest =
        std::ranges::min_element(untested, {}, [&](size_t one) { return space.combinations(lacking(one)); });
    const size_t next = std::ranges::min(nearest == untested.end() ? unbound : lacking(*nearest), {},
                                         [&](size_t choice) { return space.choices()[choice].size; });
    std::erase(unbound, next);
    Step& step = steps.emplace_back(Step{next});
    const auto is_testable = [&](size_t condition) { return lacking(condition).empty(); };
    std::ranges::copy_if(untested, std::back_inserter(step.conditions), is_testable);
    std::erase_if(untested, is_testable);
  }
  return steps;
}

}  // namespace warpsweep
