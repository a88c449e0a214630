#include "search/search_plan.hpp"

#include <fmt/format.h>

#include <set>

#include "model/text.hpp"
#include "plan/sweeps.hpp"
#include "search/defaults.hpp"
#include "search/sampler.hpp"

namespace warpsweep {
namespace {

constexpr size_t draws_of_each_space = 200;
constexpr size_t most_reasons_given = 3;
// For each of listing and drawing, over all the spaces. Where that finds no case, it tries harder before it gives up.
constexpr double usual_planning_work = 0.4 * Listing::second_of_work;
constexpr double most_planning_work = 3 * Listing::second_of_work;

SearchSpace space_from(const Spec& spec, const Sweeps& sweeps) {
  std::deque<Space> spaces;
  sweeps.for_each_space([&](Space space) { spaces.push_back(std::move(space)); });
  const std::vector<std::string> baselines = transformed(spec.baselines, &Text::text);
  std::vector<Selector> claimed;
  for (const Text& text : spec.claims)
    std::ranges::copy(read_claim(text, sweeps.benchmarks()).selectors, std::back_inserter(claimed));
  return {std::move(spaces), baselines, std::move(claimed)};
}

std::vector<FileAxis> file_axes_of(const Sweeps& sweeps) {
  std::vector<FileAxis> all;
  for (size_t i = 0; i < sweeps.benchmarks().size(); ++i) {
    for (const Axis& axis : sweeps.sweep(i).axes) {
      const Parameter* parameter = find_named(sweeps.benchmarks()[i]->params, axis.name);
      if (parameter == nullptr || !parameter->is_file) continue;
      FileAxis& files = all.emplace_back(FileAxis{i, axis.name, {}});
      for (const auto& item : axis.items) files.values.push_back(std::get<Text>(item).text);
    }
  }
  return all;
}

void restore_file_axis(Spec& spec, const FileAxis& files) {
  if (files.sweep >= spec.sweeps.size() || files.values.empty()) throw UserError("the run's plan is damaged");
  const auto is_that_axis = [&](const Axis& axis) { return axis.name == files.name; };
  std::erase_if(spec.overrides, is_that_axis);
  std::erase_if(spec.emulator, is_that_axis);
  Sweep& sweep = spec.sweeps[files.sweep];
  const auto given = std::ranges::find_if(sweep.axes, is_that_axis);
  Axis& axis =
      given != sweep.axes.end() ? *given : sweep.axes.emplace_back(Axis{files.name, sweep.benchmark.where, {}});
  axis.items.clear();
  for (const std::string& value : files.values) axis.items.emplace_back(Text{value, axis.where});
}

void require_case_for_each_variant(const Spec& spec, const Search& search, const SearchSpace& space) {
  for (const SearchSpace::Part& part : space.problems()) {
    std::set<const Variant*> variants;
    for (const Configuration& origin : part.origins) variants.insert(&space.spaces()[origin.space].variant());
    if (search.cases == 0 || variants.size() <= search.cases) continue;
    spec.search_place.fail(
        fmt::format("a search tries every variant, and {} has {}; raise `cases`, or name fewer in `variant`",
                    part.problem.benchmark, variants.size()));
  }
}

// Each variant's first case is its default, or near that.
void sample_into(Plan& plan, Sampler& sampler, double work) {
  const Space& space = *sampler.slice().space;
  Random random(0);
  Binding binding(space);
  const auto add = [&](const std::optional<Point>& point) {
    if (!point) return;
    binding.move_to(*point);
    plan.cases.push_back(binding.make_case());
  };
  const size_t before = plan.cases.size();
  double left = work;
  add(sampler.legal_near(nearest_to_defaults(sampler.slice()), {}, random, left));
  for (size_t i = 0; i < draws_of_each_space && left > 0; ++i) add(sampler.draw(random, left));
  SpaceSize size = sampler.size(random, work / 4);
  if (plan.cases.size() == before) size.legal = 0;
  plan.sizes[{space.benchmark().name, space.variant().name}] += size;
}

}  // namespace

Plan plan_search(const Spec& spec, Search search, const std::vector<Plugin>& plugins, DeviceKind kind) {
  const Sweeps sweeps(spec, plugins, kind);
  search.objective.metric = metric_named({search.objective.metric, spec.objective_place}, sweeps.benchmarks());
  const SearchSpace space = space_from(spec, sweeps);
  require_case_for_each_variant(spec, search, space);
  search.problems = space.problems().size();
  search.file_axes = file_axes_of(sweeps);

  const auto spaces = static_cast<double>(space.spaces().size());
  std::deque<Sampler> samplers;
  for (const Space& one : space.spaces())
    samplers.emplace_back(whole_of(one), usual_planning_work / spaces).listing().require_no_error();
  Plan plan{.problem_count = search.problems, .plugins = sweeps.used_plugins(), .search = search};
  for (const double work : {usual_planning_work, most_planning_work}) {
    plan.sizes.clear();
    for (Sampler& sampler : samplers) sample_into(plan, sampler, work / spaces);
    if (!plan.cases.empty()) return plan;
  }
  std::vector<std::string> reasons;
  for (size_t i = 0; i < std::min(samplers.size(), most_reasons_given); ++i) {
    Random random(0);
    if (std::string reason = samplers[i].why_nothing_is_found(random, usual_planning_work); !contains(reasons, reason))
      reasons.push_back(std::move(reason));
  }
  plan.why_empty = join(reasons, "; ");
  return plan;
}

SearchSpace search_space_of(const Manifest& manifest, const Search& search) {
  Spec spec = parse_stored_spec(manifest);
  for (const FileAxis& files : search.file_axes) restore_file_axis(spec, files);
  SearchSpace space = space_from(spec, Sweeps(spec, manifest.plugins, manifest.device_kind));
  if (space.problems().size() != search.problems || search.parallel == 0)
    throw UserError("the run's plan is damaged: its search does not fit its spec");
  return space;
}

}  // namespace warpsweep
