#include "worker/recipes.hpp"

#include <fmt/format.h>

#include "described/call_code.hpp"
#include "described/expected.hpp"
#include "described/launch.hpp"
#include "model/text.hpp"
#include "plan/macros.hpp"
#include "verify/shape.hpp"

namespace warpsweep {

Recipe plugin_recipe(std::shared_ptr<const Source> source, std::vector<MacroValue> macros,
                     const std::string& architecture) {
  const Target target = architecture.empty() ? Target::emulator_plugin : Target::plugin;
  return {std::move(source), target, architecture, std::move(macros)};
}

Recipes::Recipes(const Spec& spec, const std::vector<Plugin>& plugins, const std::vector<DataFile>& data)
    : plugins_(plugins) {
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
  const bool has_descriptions = std::ranges::any_of(plugins, &Plugin::is_described);
  return {has_descriptions ? parse_descriptions(manifest.spec_text, manifest.spec_file) : Spec{}, plugins,
          manifest.data};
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
  return reference;
}

std::vector<NeededBuild> Recipes::needed_by(const Case& which, const std::string& architecture) const {
  const auto source = sources_.find(which.problem->benchmark);
  const Described* description = described(*which.problem);
  if (source == sources_.end() || (description != nullptr && is_beyond_every_gpu(which))) return {};
  const Benchmark& benchmark = *find_benchmark(plugins_, which.problem->benchmark).benchmark;
  const auto recipe_of = [&](const Case& one) {
    return description != nullptr ? kernel_recipe({*description, one}, architecture)
                                  : plugin_recipe(source->second, macros_in(benchmark, one), architecture);
  };
  std::vector<NeededBuild> needed{{recipe_of(which), NeededBuild::Part::variant, which}};
  if (const std::optional<Case> reference = reference_case(which))
    needed.push_back({recipe_of(*reference), NeededBuild::Part::reference, *reference});
  if (description == nullptr) return needed;
  for (const BufferDescription& buffer : description->description.buffers) {
    if (const std::optional<Text>& code = buffer.expected_code) {
      needed.push_back({expectation_recipe({*description, which}, buffer, *code, architecture),
                        NeededBuild::Part::expectation, which, &*code});
    }
  }
  return needed;
}

Outcome Recipes::outcome_of(const NeededBuild& needed, const Build& build) const {
  Outcome outcome{.status = needed.part == NeededBuild::Part::variant ? build.status : Status::failed,
                  .message = shown_message(build, needed.recipe)};
  try {
    if (const std::string error = error_in_generated(build); needed.expected != nullptr && !error.empty()) {
      needed.expected->where.fail("`expect` does not compile: " + error +
                                  (contains(needed.expected->text, '^') ? "; it is C++, so a power is pow(x, 2)" : ""));
    }
    if (const Described* description = described(*needed.which.problem))
      blame_call({*description, needed.which}, build);
  } catch (const UserError& error) {
    outcome.message = error.what();
  }
  if (needed.part == NeededBuild::Part::reference)
    outcome.message += fmt::format(" (in building the reference, `{}`)", needed.which.variant);
  return outcome;
}

}  // namespace warpsweep
