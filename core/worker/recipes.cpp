#include "worker/recipes.hpp"

#include <fmt/format.h>

#include "described/code/library_code.hpp"
#include "described/expected.hpp"
#include "described/generated_code.hpp"
#include "described/host_check.hpp"
#include "described/launch.hpp"
#include "described/python/python_request.hpp"
#include "described/variant.hpp"
#include "model/text.hpp"
#include "plan/macros.hpp"
#include "verify/shape.hpp"

namespace warpsweep {
namespace {

bool has_reference_with_macros(const Plugin& plugin) {
  return std::ranges::any_of(plugin.benchmarks, [](const Benchmark& benchmark) {
    return !benchmark.macros.empty() && reference_of(benchmark) != nullptr;
  });
}

}  // namespace

Recipe plugin_recipe(std::shared_ptr<const Source> source, std::vector<MacroValue> macros,
                     const std::string& architecture) {
  const Target target = architecture.empty() ? Target::emulator_plugin : Target::plugin;
  return {std::move(source), target, architecture, std::move(macros)};
}

Recipes::Recipes(const Spec& spec, const std::vector<Plugin>& plugins, const std::vector<DataFile>& data,
                 DeviceKind kind)
    : plugins_(plugins) {
  if (std::ranges::any_of(plugins, has_reference_with_macros))
    first_cases_ = std::make_unique<FirstCases>(spec, plugins_, kind);
  for (const Plugin& plugin : plugins) {
    if (!plugin.source) continue;
    const auto source = std::make_shared<const Source>(*plugin.source);
    for (const Benchmark& benchmark : plugin.benchmarks) sources_[benchmark.name] = source;
    if (plugin.is_described) described_.try_emplace(plugin.benchmarks.at(0).name, spec, plugin, data);
  }
}

Recipes Recipes::of(const Run& run) {
  const Manifest& manifest = run.manifest();
  std::vector<Plugin> plugins = manifest.plugins;
  for (Plugin& plugin : plugins) {
    if (plugin.source) plugin.source = run.source_of(plugin);
  }
  const bool needs_spec = std::ranges::any_of(
      plugins, [](const Plugin& plugin) { return plugin.is_described || has_reference_with_macros(plugin); });
  return {needs_spec ? parse_stored_spec(manifest) : Spec{}, plugins, manifest.data, manifest.device_kind};
}

const Described* Recipes::described(const Problem& problem) const {
  const auto found = described_.find(problem.benchmark);
  return found == described_.end() ? nullptr : &found->second;
}

std::optional<Case> Recipes::reference_case(const Case& which) const {
  const Benchmark* benchmark = find_benchmark(plugins_, which.problem->benchmark).benchmark;
  const Variant* variant = benchmark != nullptr ? reference_of(*benchmark) : nullptr;
  if (variant == nullptr) return {};
  Case reference{0, which.problem, variant->name};
  const Described* description = described(*which.problem);
  if (variant->launch_kind != LaunchKind::own) {
    reference.launch =
        Launch{"auto", to_text(description != nullptr ? default_block({*description, reference}) : variant->block)};
  }
  for (const Parameter& knob : variant->knobs) {
    const Value value = knob.formula.empty() ? knob.preset : value_in(*benchmark, reference, knob.name).value_or(0);
    reference.knobs.push_back({knob.name, value});
  }
  const std::optional<Case> legal = legal_case_unlike(reference);
  if (legal && legal->variant == reference.variant)
    return Case{0, which.problem, legal->variant, legal->knobs, legal->launch};
  for (Setting& knob : reference.knobs) {
    if (const Setting* taken = legal && is_macro(knob.name) ? find_named(legal->knobs, knob.name) : nullptr)
      knob = *taken;
  }
  return reference;
}

std::optional<Case> Recipes::legal_case_unlike(const Case& which) const {
  const Benchmark& benchmark = *find_benchmark(plugins_, which.problem->benchmark).benchmark;
  const Variant* reference = reference_of(benchmark);
  if (!first_cases_ || reference == nullptr || reference->name != which.variant) return {};
  const std::optional<Case>& legal = first_cases_->of(*which.problem, which.variant);
  const auto differs = [&](const Setting& knob) {
    return is_macro(knob.name) && value_in(benchmark, which, knob.name) != knob.value;
  };
  return legal && std::ranges::any_of(legal->knobs, differs) ? legal : std::nullopt;
}

Case Recipes::with_every_macro(Case which) const {
  if (const std::optional<Case> legal = legal_case_unlike(which)) {
    for (const Setting& knob : legal->knobs) {
      if (is_macro(knob.name) && find_named(which.knobs, knob.name) == nullptr) which.knobs.push_back(knob);
    }
  }
  return which;
}

std::vector<NeededBuild> Recipes::needed_by(const Case& which, const std::string& architecture) const {
  const auto source = sources_.find(which.problem->benchmark);
  const Described* description = described(*which.problem);
  if (source == sources_.end() || (description != nullptr && is_beyond_every_gpu(which))) return {};
  const Benchmark& benchmark = *find_benchmark(plugins_, which.problem->benchmark).benchmark;
  const auto recipe_of = [&](const Case& one) {
    if (description == nullptr) return plugin_recipe(source->second, macros_in(benchmark, one), architecture);
    const CaseValues values(*description, one);
    return kind_of(values.variant()).recipe(values, architecture);
  };
  const auto build_of = [&](const Case& one, NeededBuild::Part part) {
    const Case whole = with_every_macro(one);
    return NeededBuild{recipe_of(whole), part, whole};
  };
  std::vector<NeededBuild> needed{build_of(which, NeededBuild::Part::variant)};
  if (const std::optional<Case> reference = reference_case(which))
    needed.push_back(build_of(*reference, NeededBuild::Part::reference));
  if (description == nullptr) return needed;
  const CaseValues values(*description, which);
  const auto add = [&](const Recipe& recipe, const Text& code, std::string_view key) {
    needed.push_back({recipe, NeededBuild::Part::expectation, which, &code, key});
  };
  for (const BufferDescription& buffer : description->description.buffers) {
    if (const auto& code = buffer.expected_code)
      add(element_recipe(values, {&buffer, &*code}, architecture), *code, "expect");
    if (const auto& code = buffer.only) add(element_recipe(values, {&buffer, &*code}, architecture), *code, "only");
    if (const auto& code = buffer.values) add(element_recipe(values, {&buffer, &*code}, architecture), *code, "values");
    if (buffer.check) add(check_recipe(values, buffer), *buffer.check, "check");
  }
  if (const std::optional<SpecCode>& setup = description->description.setup) {
    const auto make_recipe = setup->is_python() ? python_recipe : library_recipe;
    needed.push_back(
        {make_recipe({*description, {0, which.problem}}, *setup, architecture), NeededBuild::Part::setup, which});
  }
  return needed;
}

Outcome Recipes::outcome_of(const NeededBuild& needed, const Build& build) const {
  Outcome outcome{.status = needed.part == NeededBuild::Part::variant ? build.status : Status::failed,
                  .message = shown_message(build, needed.recipe),
                  .cause = build.cause};
  try {
    if (const std::string error = error_in_generated(build); needed.code != nullptr && !error.empty()) {
      needed.code->where.fail(
          fmt::format("`{}` does not compile: {}{}", needed.key, error,
                      contains(needed.code->text, '^') ? "; it is C++, so a power is pow(x, 2)" : ""));
    }
    if (const Described* description = described(*needed.which.problem)) {
      const CaseValues values(*description, needed.which);
      if (needed.part == NeededBuild::Part::setup) blame_code(*description->description.setup, build);
      kind_of(values.variant()).blame_spec(values, build);
    }
  } catch (const UserError& error) {
    outcome.message = error.what();
  }
  if (needed.part == NeededBuild::Part::reference)
    outcome.message += fmt::format(" (in building the reference, `{}`)", needed.which.variant);
  return outcome;
}

}  // namespace warpsweep
