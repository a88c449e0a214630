#include "search/search_space.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "model/text.hpp"
#include "plan/binding.hpp"
#include "plan/listing.hpp"

namespace warpsweep {
namespace {

constexpr double most_origins = 200'000;

// Empty where a parameter cannot be worked out, and a condition may be there to rule that point out.
std::optional<Problem> problem_at(Binding& binding, bool may_be_guarded) {
  try {
    return Problem{binding.space().benchmark().task, binding.make_problem().params};
  } catch (const UserError&) {
    if (!may_be_guarded) throw;
    return {};
  }
}

}  // namespace

SearchSpace::SearchSpace(std::deque<Space> spaces, const std::vector<std::string>& baselines,
                         std::vector<Selector> claimed)
    : spaces_(std::move(spaces)), claimed_(std::move(claimed)) {
  list_problems();
  choose_teachers();
  for (Part& part : problems_) {
    std::ranges::stable_sort(part.origins, {}, [&](const Configuration& origin) {
      const std::string& variant = spaces_[origin.space].variant().name;
      return std::ranges::find_if(baselines, [&](const std::string& name) { return same_name(name, variant); });
    });
  }
}

void SearchSpace::list_problems() {
  std::unordered_map<std::string, size_t> positions;
  double room = most_origins;
  double work = Listing::second_of_work;
  for (uint32_t index = 0; index < spaces_.size(); ++index) {
    const Space& space = spaces_[index];
    const Slice slice = problems_of(space);
    const Listing listing(slice, room, work);
    listing.require_no_error();
    if ((room -= listing.count()) < 0 || !listing.is_whole()) {
      space.where().fail(
          "there are too many problems to search: each combination of the parameters is one, with a budget of its "
          "own; what is to be tuned must be a knob, a macro or a launch shape");
    }
    Binding binding(space);
    listing.for_each([&](const Point& point) {
      binding.move_to(point);
      std::optional<Problem> problem = problem_at(binding, slice.conditions.size() < space.conditions().size());
      if (!problem) return true;
      const auto [found, is_new] = positions.try_emplace(key_of(*problem), problems_.size());
      if (is_new) problems_.push_back({*std::move(problem)});
      problems_[found->second].origins.push_back({index, point});
      return true;
    });
  }
}

void SearchSpace::choose_teachers() {
  std::map<std::string, std::vector<size_t>> by_task;
  for (size_t i = 0; i < problems_.size(); ++i) {
    std::vector<size_t>& earlier = by_task[lower(problems_[i].problem.benchmark)];
    if (!earlier.empty()) problems_[i].teacher = earlier[earlier.size() - 1 - earlier.size() / 4];
    earlier.push_back(i);
  }
}

bool SearchSpace::holds(const Configuration& configuration) const {
  return configuration.space < spaces_.size() &&
         std::ranges::equal(configuration.point, spaces_[configuration.space].choices(), std::less{}, {},
                            &Space::Choice::size);
}

Slice SearchSpace::slice_at(const Configuration& origin) const {
  Slice slice = whole_of(spaces_[origin.space]);
  slice.base = origin.point;
  slice.choices = slice.space->knob_choices();
  return slice;
}

}  // namespace warpsweep
