#include "workflow/winners_of.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/text.hpp"
#include "plan/binding.hpp"
#include "plan/sweeps.hpp"
#include "ship/choices.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

// By their keys, and with the task's name in place of the benchmark's.
std::map<std::string, Problem> problems_in(const Sweeps& sweeps) {
  std::map<std::string, Problem> problems;
  sweeps.for_each_space([&](const Space& space) {
    double work = HUGE_VAL;
    Binding binding(space);
    Listing(problems_of(space), HUGE_VAL, work).for_each([&](const Point& point) {
      binding.move_to(point);
      const Problem problem{space.benchmark().task, users_parameters(binding.make_problem().params)};
      problems.emplace(key_of(problem), problem);
      return true;
    });
  });
  return problems;
}

bool sets_a_parameter(const Spec& spec, const Sweeps& sweeps) {
  return std::ranges::any_of(sweeps.benchmarks(), [&](const Benchmark* benchmark) {
    return std::ranges::any_of(spec.overrides,
                               [&](const Axis& axis) { return find_named(benchmark->params, axis.name) != nullptr; });
  });
}

std::vector<Case> nearest_winners(const Choices& choices, const Sweeps& sweeps) {
  std::set<std::string> models;
  for (const Choice& choice : choices) models.insert(choice.contest->device());
  std::vector<Case> cases;
  for (const auto& [key, problem] : problems_in(sweeps)) {
    const size_t earlier = cases.size();
    for (const std::string& model : models) {
      if (const Choice* nearest = nearest_choice(choices, problem, model))
        cases.push_back(nearest->fit().formulas().case_at(problem.params));
    }
    if (cases.size() == earlier) throw UserError("--winners-of", "no winner suits " + problem_label(problem));
  }
  return cases;
}

}  // namespace

Plan plan_winners_of(const std::filesystem::path& folder, const std::string& variant, Spec spec,
                     const std::vector<Plugin>& plugins, DeviceKind kind) {
  std::deque<TunedRun> runs;
  runs.emplace_back(folder);
  Choices choices = choose_winners(runs, {Receiver::program, variant});
  const size_t lacking = std::erase_if(choices, [](const Choice& choice) { return choice.contest->best == nullptr; });
  if (choices.empty())
    throw UserError("--winners-of", fmt::format("{} has no winner; `warpsweep best` says why", folder.string()));
  if (lacking > 0) notice(fmt::format("{} has no winner for {}", folder.string(), counted(lacking, "problem")));

  std::vector<Case> winners;
  if (const Sweeps sweeps(spec, plugins, kind); sets_a_parameter(spec, sweeps)) {
    winners = nearest_winners(choices, sweeps);
  } else {
    for (const Choice& choice : choices) winners.push_back(choice.contest->best->read().which);
  }
  spec.pinned = std::move(winners);
  Plan plan = make_plan(spec, plugins, kind);
  for (const Case& winner : spec.pinned) {
    const auto is_it = [&](const Case& planned) {
      return same_name(planned.problem->benchmark, winner.problem->benchmark) &&
             same_name(planned.variant, winner.variant) &&
             std::ranges::all_of(users_parameters(winner.problem->params), [&](const Setting& parameter) {
               const Setting* own = find_named(planned.problem->params, parameter.name);
               return own != nullptr && to_text(own->value) == to_text(parameter.value);
             });
    };
    if (std::ranges::none_of(plan.cases, is_it))
      throw UserError("--winners-of",
                      fmt::format("the spec no longer has {}, or its `where` rules that out", full_label(winner)));
  }
  return plan;
}

}  // namespace warpsweep
