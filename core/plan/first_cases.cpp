#include "plan/first_cases.hpp"

#include <algorithm>

#include "plan/binding.hpp"
#include "plan/listing.hpp"

namespace warpsweep {
namespace {

bool has_macros(const Variant& variant) {
  return std::ranges::any_of(variant.knobs, [](const Parameter& knob) { return is_macro(knob.name); });
}

std::optional<Case> first_case_at(const Space& space, Point point) {
  Slice slice = whole_of(space);
  slice.base = point;
  slice.choices = space.knob_choices();
  double work = Listing::second_of_work;
  const Listing listing(slice, 0, work);
  for (const GroupTable& table : listing.tables()) {
    if (table.rows == 0) return {};
    for (size_t i = 0; i < table.group.choices.size(); ++i) point[table.group.choices[i]] = table.cell(0, i);
  }
  Binding binding(space);
  binding.move_to(point);
  return binding.make_case();
}

}  // namespace

FirstCases::FirstCases(const Spec& spec, const std::vector<Plugin>& plugins, DeviceKind kind) {
  Sweeps(spec, plugins, kind).for_each_space([&](Space space) {
    if (reference_of(space.benchmark()) != nullptr && has_macros(space.variant()) && !space.conditions().empty())
      add_problems_of(spaces_.emplace_back(std::move(space)));
  });
}

void FirstCases::add_problems_of(const Space& space) {
  double work = HUGE_VAL;
  Binding binding(space);
  Listing(problems_of(space), HUGE_VAL, work).for_each([&](const Point& point) {
    binding.move_to(point);
    try {
      origins_[key_of(binding.make_problem())].push_back({&space, point});
    } catch (const UserError&) {  // NOLINT(bugprone-empty-catch): a condition on the knobs rules this point out.
    }
    return true;
  });
}

const std::optional<Case>& FirstCases::of(const Problem& problem, const std::string& preferred) {
  const std::string key = key_of(problem);
  const auto [found, is_new] = found_.try_emplace(key);
  if (!is_new) return found->second;
  std::vector<Origin>& origins = origins_[key];
  std::ranges::stable_partition(origins, [&](const Origin& one) { return one.space->variant().name == preferred; });
  for (auto origin = origins.begin(); origin != origins.end() && !found->second; ++origin)
    found->second = first_case_at(*origin->space, origin->point);
  return found->second;
}

}  // namespace warpsweep
