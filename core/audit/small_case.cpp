#include "audit/small_case.hpp"

#include "model/text.hpp"
#include "plan/plan.hpp"

namespace warpsweep {
namespace {

bool is_plain_parameter(const Benchmark& benchmark, const std::string& name) {
  const Parameter* parameter = find_named(benchmark.params, name);
  return parameter != nullptr && !parameter->is_file;
}

// Each axis has one value: the last, and so often the largest, that `emulator:` lists.
std::vector<Axis> small_axes(const Case& which, const Spec& spec, const Benchmark& benchmark) {
  std::vector<Axis> axes;
  for (Axis axis : spec.emulator) {
    if (!is_plain_parameter(benchmark, axis.name) && (axis.name != "grid" || !which.launch)) continue;
    axis.items = {axis.items.back()};
    axes.push_back(std::move(axis));
  }
  return axes;
}

void add_own_axes(std::vector<Axis>& axes, const Case& which, const Benchmark& benchmark, const Location& where) {
  const auto add = [&](const std::string& name, const std::string& value) {
    if (find_named(axes, name) == nullptr) axes.push_back({lower(name), where, {Text{value, where}}, short_name(name)});
  };
  add("variant", which.variant);
  for (const auto& [name, value] : which.knobs) add(name, to_text(value));
  for (const auto& [name, value] : which.problem->params) {
    if (find_named(benchmark.params, name)->is_file) add(name, to_text(value));
  }
  if (!which.launch) return;
  add("block", which.launch->block);
  add("grid", which.launch->grid);
}

// The spec is planned again, so that a parameter that depends on a smaller one shrinks too, and `where` is obeyed.
Spec narrowed(Spec spec, const Benchmark& benchmark, std::vector<Axis> axes) {
  std::erase_if(spec.sweeps, [&](const Sweep& sweep) { return !same_name(sweep.benchmark.text, benchmark.name); });
  for (Sweep& sweep : spec.sweeps) {
    for (std::vector<Text>& zip : sweep.zips)
      std::erase_if(zip, [&](const Text& name) { return find_named(axes, name.text) != nullptr; });
    std::erase_if(sweep.zips, [](const std::vector<Text>& zip) { return zip.size() < 2; });
  }
  for (const Axis& axis : spec.overrides) {
    const bool applies = is_macro(axis.name) ? find_named(benchmark.macros, axis.name) != nullptr
                                             : is_plain_parameter(benchmark, axis.name);
    if (applies && find_named(axes, axis.name) == nullptr) axes.push_back(axis);
  }
  spec.overrides = std::move(axes);
  spec.emulator.clear();
  spec.claims.clear();
  spec.baselines.clear();
  return spec;
}

size_t shared_values(const Problem& one, const Problem& other) {
  return static_cast<size_t>(
      std::ranges::count_if(one.params, [&](const Setting& param) { return contains(other.params, param); }));
}

}  // namespace

std::optional<Case> small_case_for(const Case& which, const Spec& spec, const std::vector<Plugin>& plugins) {
  const Benchmark& benchmark = *find_benchmark(plugins, which.problem->benchmark).benchmark;
  std::vector<Axis> axes = small_axes(which, spec, benchmark);
  if (std::ranges::none_of(axes, [&](const Axis& axis) { return is_plain_parameter(benchmark, axis.name); })) return {};
  add_own_axes(axes, which, benchmark, Location(axes.front().where));
  Spec small = narrowed(spec, benchmark, std::move(axes));
  // A condition for all sweeps may name what only another benchmark has.
  if (small.sweeps.size() < spec.sweeps.size()) small.conditions.clear();
  const Plan plan = make_plan(small, plugins, DeviceKind::cuda);
  if (plan.cases.empty()) throw UserError(plan.why_empty);
  return std::ranges::max(plan.cases, {}, [&](const Case& one) { return shared_values(*one.problem, *which.problem); });
}

}  // namespace warpsweep
