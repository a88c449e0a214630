#include "spec/spec.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "spec/measure.hpp"
#include "spec/nodes.hpp"
#include "spec/search.hpp"
#include "spec/sweep.hpp"
#include "system/files.hpp"

namespace warpsweep {
namespace {

constexpr double unset_drop = -1;

// The top one, then those of the sweeps.
std::vector<const YamlNode*> benchmark_nodes(const YamlNode& root) {
  std::vector<const YamlNode*> nodes{root.find("benchmark")};
  for (const YamlNode* sweep : items_of(root.find("sweep"))) nodes.push_back(sweep->find("benchmark"));
  std::erase(nodes, nullptr);
  return nodes;
}

void refuse_unfilled(const YamlNode& node) {
  if (node.key_spelling == to_fill_in)
    node.key.where.fail(fmt::format("this {} is left for you to fill in", to_fill_in));
  if (contains(split(node.value.text, " ,()<>"), to_fill_in))
    node.value.where.fail(fmt::format("this {} is left for you to fill in", to_fill_in));
  for (const YamlNode& child : node.children) refuse_unfilled(child);
}

void read_descriptions(Spec& spec, const YamlNode& root) {
  spec.lets = read_named(root.find("let"), "`let`", "{lanes: 32 * warps}");
  for (const NamedText& let : spec.lets) parse_expression(let.value);
  for (const YamlNode* node : benchmark_nodes(root)) {
    if (node->kind != Form::mapping) continue;
    refuse_unfilled(*node);
    if (const YamlNode* sweep = root.find("sweep")) refuse_unfilled(*sweep);
    Description description = read_description(*node);
    const Description* earlier = find_named(spec.descriptions, description.name);
    if (earlier != nullptr)
      description.where.fail(fmt::format(
          "two benchmarks are named `{}`; give one another `name`, or write just the name to sweep it again",
          description.name));
    spec.descriptions.push_back(std::move(description));
  }
}

// `true` gives a switch, and `false` nothing, unless it undoes one of `submit`'s defaults.
std::vector<Text> read_sbatch_options(const YamlNode& node) {
  std::vector<Text> options;
  for (const YamlNode& child : entries(node, "`slurm`", "partition: gpu")) {
    std::string name = child.key.text.substr(std::min(child.key.text.find_first_not_of('-'), child.key.text.size()));
    std::ranges::replace(name, '_', '-');
    if (name.size() < 2 || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") != std::string::npos)
      child.key.where.fail(
          fmt::format("`{}` is no long option of sbatch, as `partition` and `mem-per-cpu` are", child.key.text));
    const std::string value = joined(child).text;
    const bool is_default = name == "requeue" || name == "gres";
    const bool is_sbatchs_word =
        (value == "0" || value == "1") ? !is_default : name == "kill-on-invalid-dep" && !same_name(value, "false");
    const std::optional<bool> truth = is_sbatchs_word ? std::nullopt : truth_of(value);
    if (truth == false && is_default)
      options.push_back({name == "gres" ? "--gres=none" : "--no-requeue", child.key.where});
    if (truth == false || (truth == true && is_default)) continue;
    options.push_back({"--" + name + (truth ? "" : "=" + value), child.key.where});
  }
  return options;
}

std::filesystem::path plugin_path(const Text& place, const std::filesystem::path& spec_file) {
  std::filesystem::path path = path_from(spec_file.parent_path(), place.text);
  std::error_code error;
  if (exists(path, error)) return path;
  if (error) place.where.fail(fmt::format("cannot use {}: {}", path.string(), error.message()));
  // In a build for the emulator alone, NAME.so exists only as NAME.emu.so.
  auto emulated = std::filesystem::path(path).replace_extension(plugin_suffix(DeviceKind::emulator));
  if (exists(emulated, error)) return emulated;
  place.where.fail(
      fmt::format("there is no {}; plugin paths are relative to the spec, and must be built first", path.string()));
}

// A macro may go by its short name, in its own spelling. A parameter or knob of that name comes first, since the macro
// then takes its value.
std::string axis_named(const Spec& spec, const std::string& spelling) {
  const auto is_that_macro = [&](const Axis& axis) { return is_macro(axis.name) && axis.spelling == spelling; };
  const auto declares_it = [&](const Description& description) {
    const auto is_it = [&](const NamedText& one) { return one.name.text == spelling; };
    return std::ranges::any_of(description.params, is_it) || std::ranges::any_of(description.knobs, is_it);
  };
  const bool is_a_macro = !contains(std::array{"block", "grid", "variant"}, spelling) &&
                          std::ranges::none_of(spec.descriptions, declares_it) &&
                          std::ranges::any_of(spec.sweeps, [&](const Sweep& sweep) {
                            return std::ranges::any_of(sweep.axes, is_that_macro);
                          });
  return is_a_macro ? std::string(macro_prefix) + spelling : spelling;
}

void add_plugin(Spec& spec, const YamlNode& node) {
  if (node.kind == Form::mapping) {
    allow_keys(node, {"source", "flags"}, " in a plugin");
    const std::optional<Text> source = scalar_at(node, "source");
    if (!source) node.value.where.fail("a plugin with `flags` needs a `source`");
    return spec.plugin_sources.push_back({*source, scalars(node.find("flags"), "a flag")});
  }
  const Text place = scalar(node, "a plugin path");
  if (lower(place.text).ends_with(".cu")) return spec.plugin_sources.push_back({place});
  spec.plugins.push_back(plugin_path(place, spec.file));
}

void apply_override(Spec& spec, const std::string& assignment) {
  const Location where{"--set " + assignment};
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos) where.fail("write AXIS=VALUES, such as n=2^20 or 'block=[64,128]'");
  const std::string spelling(trimmed(std::string_view(assignment).substr(0, equals)));
  const std::string name = lower(spelling);
  const std::string value(trimmed(std::string_view(assignment).substr(equals + 1)));
  constexpr std::string_view measure_prefix = "measure.";
  if (name.starts_with(measure_prefix)) {
    return set_measure(spec.measure, {name.substr(measure_prefix.size()), where}, {value, where});
  }
  if (name.starts_with(search_prefix))
    return set_search(spec, {name.substr(search_prefix.size()), where}, {value, where});
  const std::string axis = axis_named(spec, spelling);
  const auto is_set = [&](const Axis& earlier) { return same_name(earlier.name, axis); };
  if (std::ranges::any_of(spec.overrides, is_set)) {
    where.fail(fmt::format("`{}` is set twice; for several values write '{}=[a, b]'", name, name));
  }
  const bool is_plain = !value.empty() && value.find_first_of("[{\"'") != 0;
  YamlNode node = is_plain ? YamlNode{Form::scalar, {value, where}, {}, {}} : parse_yaml(value, where);
  node.key = {lower(axis), where};
  node.key_spelling = axis;
  add_axes(spec.overrides, node);
}

void read_measure(Measure& measure, const YamlNode& node) {
  for (const YamlNode& child : entries(node, "`measure`", "cache: cold")) {
    if (child.key.text == "tolerance") {
      measure.tolerance = read_tolerance(child);
    } else {
      const bool takes_list = child.key.text == "counters" || child.key.text == "passes";
      set_measure(measure, child.key, takes_list ? joined(child) : scalar(child));
    }
  }
}

Spec read_spec(const std::string& text, const std::filesystem::path& file, const std::vector<std::string>& overrides,
               bool finds_plugins) {
  const Location start{file.string(), 1, 1};
  const YamlNode root = parse_yaml(text, start);
  if (entries(root, "a spec", "benchmark: transpose").empty())
    start.fail("the spec is empty; `benchmark: transpose` is a whole one");
  allow_keys(root,
             {"name", "description", "plugins", "benchmark", "sweep", "where", "baseline", "measure", "expect",
              "emulator", "slurm", "let", "search"},
             " (axes go under `sweep`)");

  Spec spec;
  spec.file = file.string();
  spec.text = text;
  const auto text_of = [&](std::string_view key, const std::string& otherwise) {
    const YamlNode* node = root.find(key);
    return node == nullptr || node->kind == Form::empty ? otherwise : scalar(*node).text;
  };
  spec.name = text_of("name", file.stem().string());
  spec.description = text_of("description", "");
  for (const YamlNode* plugin : items_of(finds_plugins ? root.find("plugins") : nullptr)) add_plugin(spec, *plugin);
  read_descriptions(spec, root);
  const YamlNode* benchmark = root.find("benchmark");
  for (const YamlNode* sweep : items_of(root.find("sweep"))) spec.sweeps.push_back(read_sweep(*sweep, benchmark));
  if (spec.sweeps.empty()) spec.sweeps.push_back(read_sweep({Form::empty, {"", start}, {}, {}}, benchmark));
  for (Sweep& sweep : spec.sweeps) {
    for (std::vector<Text>& zip : sweep.zips) {
      for (Text& member : zip) member.text = axis_named(spec, member.text);
    }
  }
  spec.conditions = scalars(root.find("where"), "a condition");
  spec.baselines = scalars(root.find("baseline"), "a baseline");
  for (const YamlNode* claim : items_of(root.find("expect"))) {
    if (claim->kind == Form::mapping)
      claim->value.where.fail("a claim holds no colon; write a pin as block=32x8, and put a dash before each claim");
  }
  spec.claims = scalars(root.find("expect"), "a claim");
  spec.measure.drop = unset_drop;
  if (const YamlNode* measure = root.find("measure")) read_measure(spec.measure, *measure);
  if (const YamlNode* search = root.find("search")) read_search(spec, *search);
  if (const YamlNode* emulator = root.find("emulator")) {
    for (YamlNode child : entries(*emulator, "`emulator`", "n: 4096")) {
      child.key_spelling = axis_named(spec, child.key_spelling);
      child.key.text = lower(child.key_spelling);
      add_axes(spec.emulator, child);
    }
  }
  if (const YamlNode* slurm = root.find("slurm")) spec.sbatch_options = read_sbatch_options(*slurm);
  for (const std::string& assignment : overrides) apply_override(spec, assignment);
  require_search_budget(spec);
  if (spec.measure.drop == unset_drop)
    spec.measure.drop = spec.search && spec.search->objective.favours_speed() ? usual_drop : 0;
  return spec;
}

}  // namespace

Spec parse_spec(const std::string& text, const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  Spec spec = read_spec(text, file, overrides, true);
  // A stored spec is spared this check, since its run must still open.
  for (const Sweep& sweep : spec.sweeps) std::ranges::for_each(sweep.axes, refuse_thousands);
  for (const auto* axes : {&spec.emulator, &spec.overrides}) std::ranges::for_each(*axes, refuse_thousands);
  return spec;
}

Spec parse_stored_spec(const Manifest& manifest) {
  return read_spec(manifest.spec_text, manifest.spec_file, manifest.overrides, false);
}

Spec load_spec(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  if (contains(std::array{".cu", ".cuh", ".cpp", ".py", ".so"}, file.extension()))
    throw UserError(
        file.string() +
        " is code; give the YAML spec that names its benchmark, which `warpsweep new --from FILE.cu` drafts");
  return parse_spec(read_file(file, largest_spec_bytes), file, overrides);
}

}  // namespace warpsweep
