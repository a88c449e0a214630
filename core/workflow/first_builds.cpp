#include "workflow/first_builds.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "build/builder.hpp"
#include "build/source.hpp"
#include "described/generated_code.hpp"
#include "described/variant.hpp"
#include "model/text.hpp"
#include "verify/shape.hpp"
#include "worker/recipes.hpp"

namespace warpsweep {
namespace {

constexpr size_t most_tries = 8;

struct FirstBuild {
  Outcome outcome;
  bool is_in_source = false;  // The variant's own build failed, and not through the spec's call.
};

// For each variant, a few of its cases from all over the sweep, starting with its first.
std::vector<std::vector<Case>> cases_to_try(const Plan& plan) {
  std::map<std::pair<std::string, std::string>, std::vector<const Case*>> by_variant;
  for (const Case& which : plan.cases) {
    if (find_benchmark(plan.plugins, which.problem->benchmark).plugin->source && !is_beyond_every_gpu(which))
      by_variant[{which.problem->benchmark, which.variant}].push_back(&which);
  }
  std::vector<std::vector<Case>> all;
  for (const auto& [names, cases] : by_variant) {
    const size_t count = std::min(cases.size(), most_tries);
    std::vector<Case>& chosen = all.emplace_back();
    for (size_t i = 0; i < count; ++i)
      chosen.push_back(*cases[i * (cases.size() - 1) / std::max<size_t>(count - 1, 1)]);
  }
  return all;
}

class FirstBuilder {
 public:
  FirstBuilder(const Spec& spec, const Plan& plan, DeviceKind kind, const DeviceInfo* gpu)
      : recipes_(spec, plan.plugins, plan.data, kind), plan_(&plan), kind_(kind), gpu_(gpu) {}

  // Builds all the cases in parallel, and gives a result for each. With `looks_ahead`, spare cores build further cases.
  std::vector<FirstBuild> try_each(const std::vector<Case>& cases, bool looks_ahead = false) {
    std::vector<std::vector<NeededBuild>> needs;
    std::vector<Recipe> all;
    std::vector<FirstBuild> tried(cases.size());
    for (size_t i = 0; i < cases.size(); ++i) {
      std::vector<NeededBuild>& needed = needs.emplace_back();
      note_mistake(tried[i], [&] { needed = recipes_.needed_by(cases[i], architecture_for(cases[i])); });
      for (const NeededBuild& one : needed) all.push_back(one.recipe);
    }
    if (looks_ahead) add_upcoming(all);
    const std::vector<Build> builds = pool_.build_all(all);
    const Build* next = builds.data();
    for (size_t i = 0; i < cases.size(); ++i) {
      for (const NeededBuild& needed : needs[i]) judge(needed, *next++, tried[i]);
    }
    return tried;
  }

 private:
  template <class Body>
  static void note_mistake(FirstBuild& first, const Body& body) {
    try {
      body();
    } catch (const UserError& error) {
      first = {{.status = Status::failed, .message = error.what()}};
    }
  }

  [[nodiscard]] std::string architecture_for(const Case& which) const {
    const Plugin& plugin = *find_benchmark(plan_->plugins, which.problem->benchmark).plugin;
    return planned_architecture(kind_, gpu_, plugin.source.value_or(Source{}));
  }

  // The run would otherwise start these only once the first builds have ended, which may take a minute.
  void add_upcoming(std::vector<Recipe>& recipes) {
    std::set<uint64_t> missing;
    const auto is_newly_missing = [&](const Recipe& recipe) {
      return !pool_.builder().find(recipe) && missing.insert(pool_.builder().key_of(recipe)).second;
    };
    if (std::ranges::count_if(recipes, is_newly_missing) == 0) return;
    for (size_t i = 0; i < std::min(plan_->cases.size(), 4 * pool_.most_jobs()) && missing.size() < pool_.most_jobs();
         ++i) {
      const Case& which = plan_->cases[i];
      FirstBuild left_to_the_run;
      note_mistake(left_to_the_run, [&] {
        for (const NeededBuild& needed : recipes_.needed_by(which, architecture_for(which))) {
          // Triton's are better compiled while a worker loads PyTorch's kernels.
          if (needed.recipe.target != Target::python && is_newly_missing(needed.recipe))
            recipes.push_back(needed.recipe);
        }
      });
    }
  }

  void judge(const NeededBuild& needed, const Build& build, FirstBuild& first) const {
    if (first.outcome.status != Status::ok) return;
    if (build.status != Status::ok) {
      first = {recipes_.outcome_of(needed, build),
               needed.part == NeededBuild::Part::variant && error_in_generated(build).empty()};
    } else if (const Described* described = recipes_.described(*needed.which.problem);
               described != nullptr && needed.part <= NeededBuild::Part::reference) {
      note_mistake(first, [&] { check_case(*described, needed.which, build.binary, gpu_); });
    }
  }

  Recipes recipes_;
  const Plan* plan_;
  DeviceKind kind_;
  const DeviceInfo* gpu_;
  BuildPool pool_;
};

bool has_built(const FirstBuild& first) { return first.outcome.status == Status::ok; }

}  // namespace

void try_building(const Spec& spec, const Plan& plan, DeviceKind kind, const DeviceInfo* gpu, Unbuildable unbuildable) {
  const std::vector<std::vector<Case>> variants = cases_to_try(plan);
  if (variants.empty()) return;
  FirstBuilder builder(spec, plan, kind, gpu);
  const std::vector<Case> firsts = transformed(variants, [](const std::vector<Case>& cases) { return cases.front(); });
  const std::vector<FirstBuild> of_first_cases =
      builder.try_each(firsts, unbuildable == Unbuildable::is_left_to_the_run && !plan.search);

  for (size_t i = 0; i < variants.size(); ++i) {
    if (has_built(of_first_cases[i])) continue;
    const std::vector<FirstBuild> tried = builder.try_each(variants[i]);
    if (std::ranges::any_of(tried, has_built)) continue;
    const auto worst = std::ranges::max_element(tried, {}, [](const FirstBuild& one) { return one.outcome.status; });
    const Case& which = variants[i][static_cast<size_t>(worst - tried.begin())];
    const std::string text = fmt::format("{}\n  in {}", worst->outcome.message, full_label(which));
    const bool may_go_on = unbuildable == Unbuildable::is_left_to_the_run && worst->is_in_source &&
                           std::ranges::any_of(of_first_cases, has_built);
    if (worst->outcome.status == Status::failed && !may_go_on) throw LocatedError(text);
    notice(fmt::format("no configuration of `{}` that was tried could be built: {}", which.variant, text));
  }
}

}  // namespace warpsweep
