#include "workflow/gathering.hpp"

#include <fmt/format.h>

#include <cctype>

#include "build/builder.hpp"
#include "build/scan.hpp"
#include "described/data_files.hpp"
#include "described/declare.hpp"
#include "described/macro_checks.hpp"
#include "model/text.hpp"
#include "plan/inference.hpp"
#include "plan/macros.hpp"
#include "registry/library.hpp"
#include "registry/search.hpp"
#include "worker/recipes.hpp"

namespace warpsweep {
namespace {

// A plugin's parameters are not known until it is built, so the sweeps' other axes stand in for the parameters.
std::vector<Parameter> macros_of_plugin(const Spec& spec, const std::vector<Axis>& axes, const std::string& code) {
  Aliases aliases{{}, {}, spec.lets};
  std::vector<Axis> mentioned;
  for (const Axis& axis : axes) {
    if (!is_macro(axis.name)) aliases.others.push_back(axis.spelling);
    if (is_macro(axis.name) && find_word(code, axis.spelling) != std::string::npos) mentioned.push_back(axis);
  }
  return read_macros(mentioned, aliases);
}

// Builds the source with each macro's first value, and asks the resulting plugin for its benchmarks.
Plugin build_plugin(const Source& source, const std::vector<Parameter>& macros, const Measure& measure, DeviceKind kind,
                    const DeviceInfo* gpu) {
  const std::string architecture = planned_architecture(kind, gpu, source);
  const Recipe recipe = plugin_recipe(std::make_shared<Source>(source),
                                      macros_in({.macros = macros}, {0, std::make_shared<Problem>()}), architecture);
  BuildPool pool;
  std::vector<Recipe> recipes{recipe};
  // The audit will want a build for the emulator, which takes as long. A spare core makes that build now.
  if (kind == DeviceKind::cuda && gpu != nullptr && measure.audits_with(AuditPass::emulator) && pool.most_jobs() > 1)
    recipes.push_back(plugin_recipe(recipe.source, recipe.macros, ""));
  if (std::ranges::any_of(recipes, [&](const Recipe& one) { return !pool.builder().find(one); }))
    notice("building " + shown_path(source));
  const Build build = pool.build_all(recipes).front();
  if (build.status != Status::ok) {
    std::string first_values;
    for (const auto& [name, value] : recipe.macros)
      first_values += fmt::format(" {}={}", name, value.value_or("undefined"));
    throw LocatedError(shown_message(build, recipe) +
                       (first_values.empty()
                            ? ""
                            : "\n  with" + first_values + ": a plugin must build with each macro's first value"));
  }

  const TemporaryFolder folder;
  const std::string name = std::filesystem::path(source.files.front().path).stem();
  const std::filesystem::path file = folder.path() / (name + std::string(plugin_suffix(kind)));
  write_file(file, build.binary);
  Plugin plugin;
  try {
    const bool needs_driver = contains(source.flags, "-lcuda") || contains(source.flags, "cuda");
    plugin = describe_plugin(file, needs_driver ? Compiler().toolkit_headers(recipe) / "../lib/stubs/libcuda.so" : "");
  } catch (const UserError& error) {
    throw unusable_plugin(shown_path(source), error.cause() + "; a file with only kernels is a benchmark's `source`");
  }
  plugin = {name, shown_path(source), hash_of_source(source), plugin.benchmarks, source};
  for (Benchmark& benchmark : plugin.benchmarks) {
    benchmark.macros = macros;
    for (Variant& variant : benchmark.variants) {
      if (!variant.is_reference || benchmark.variants.size() == 1)
        variant.knobs.insert(variant.knobs.end(), macros.begin(), macros.end());
    }
  }
  return plugin;
}

void add_built_plugins(std::vector<Plugin>& plugins, const Spec& spec, DeviceKind kind, const DeviceInfo* gpu) {
  if (spec.plugin_sources.empty()) return;
  const std::vector<Axis> axes = axes_for(spec, "", kind);
  const std::vector<Source> sources = transformed(spec.plugin_sources, [&](const PluginSource& given) {
    return gather_source(spec.folder(), given.file, given.flags);
  });
  check_macros(axes, sources);
  for (const Source& source : sources)
    plugins.push_back(build_plugin(source, macros_of_plugin(spec, axes, code_of(source)), spec.measure, kind, gpu));
}

// A data file's name as a parameter's value: "weights.npy@3fa9c2e1". The hash makes the contents part of the name.
std::string word_for(const DataFile& file) {
  std::string name = std::filesystem::path(file.path).filename();
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '#' && c != '-'; }, '_');
  return name + "@" + file.hash.substr(0, 8);
}

// Replaces each path that is a file parameter's value with the file's `word_for`, and adds the file to `data`.
class FileNamer {
 public:
  FileNamer(Spec& spec, std::vector<DataFile>& data) : spec_(&spec), data_(&data) {}

  void name_values_of(const Benchmark& benchmark, Parameter& parameter, DeviceKind kind) {
    name_values_in(spec_->overrides, parameter);
    if (kind == DeviceKind::emulator) name_values_in(spec_->emulator, parameter);
    const bool is_replaced = !parameter.choices.empty();
    for (Sweep& sweep : spec_->sweeps) {
      if (!same_name(sweep.benchmark.text, benchmark.name) || is_replaced) continue;
      if (find_named(sweep.axes, parameter.name) == nullptr) {
        if (to_text(parameter.preset).empty()) {
          sweep.benchmark.where.fail(
              fmt::format("`{0}` needs a file: add `{0}: FILE.npy` to the sweep", parameter.name));
        }
        const Location& where = sweep.benchmark.where;
        sweep.axes.push_back({lower(parameter.name), where, {Text{to_text(parameter.preset), where}}, parameter.name});
      }
      name_values_in(sweep.axes, parameter);
    }
    parameter.preset = parameter.choices.front();
  }

 private:
  void name_values_in(std::vector<Axis>& axes, Parameter& parameter) {
    for (Axis& axis : axes) {
      if (!same_name(axis.name, parameter.name)) continue;
      for (auto& item : axis.items) {
        Text* path = std::get_if<Text>(&item);
        if (path == nullptr) axis.where.fail(fmt::format("`{}` takes files, and no range", parameter.name));
        if (!contains(names_of(*data_), path->text)) path->text = add_file(*path);
        if (!contains(parameter.choices, Value(path->text))) parameter.choices.emplace_back(path->text);
      }
    }
  }

  // A path in the spec is relative to the spec's folder, and a path on the command line to the current folder.
  std::string add_file(const Text& path) {
    DataFile file = read_data_file(path, path.where.line > 0 ? spec_->folder() : "");
    file.name = word_for(file);
    if (!contains(names_of(*data_), file.name)) data_->push_back(file);
    return file.name;
  }

  Spec* spec_;
  std::vector<DataFile>* data_;
};

bool is_swept(const Spec& spec, const Benchmark& benchmark) {
  return std::ranges::any_of(spec.sweeps,
                             [&](const Sweep& sweep) { return same_name(sweep.benchmark.text, benchmark.name); });
}

}  // namespace

AvailableBenchmarks gather_benchmarks(Spec& spec, const std::vector<std::filesystem::path>& plugin_paths,
                                      DeviceKind kind, const DeviceInfo* gpu) {
  AvailableBenchmarks available;
  for (const Description& description : spec.descriptions) {
    if (is_swept(spec, {.name = description.name}))
      available.plugins.push_back(declare(spec, description, kind, available.data));
  }
  add_built_plugins(available.plugins, spec, kind, gpu);
  const auto is_offered = [&](const Sweep& sweep) {
    return find_benchmark(available.plugins, sweep.benchmark.text).plugin != nullptr;
  };
  const std::vector<Place> places = plugin_places(plugin_paths, spec.plugins);
  if (!std::ranges::all_of(spec.sweeps, is_offered))
    std::ranges::move(find_plugins(places, kind), std::back_inserter(available.plugins));

  FileNamer namer(spec, available.data);
  for (Plugin& plugin : available.plugins) {
    for (Benchmark& benchmark : plugin.benchmarks) {
      if (!is_swept(spec, benchmark) || find_benchmark(available.plugins, benchmark.name).plugin != &plugin) continue;
      for (Parameter& parameter : benchmark.params) {
        if (parameter.is_file) namer.name_values_of(benchmark, parameter, kind);
      }
    }
  }
  return available;
}

}  // namespace warpsweep
