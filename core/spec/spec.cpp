#include "spec/spec.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "spec/measure.hpp"
#include "spec/nodes.hpp"
#include "system/files.hpp"

namespace warpsweep {
namespace {

Range read_range(const YamlNode& node) {
  allow_keys(node, {"from", "to", "step", "times"}, " in a range");
  const YamlNode* from = node.find("from");
  const YamlNode* to = node.find("to");
  const YamlNode* step = node.find("step");
  const YamlNode* times = node.find("times");
  if (from == nullptr || to == nullptr) node.value.where.fail("a range needs both `from` and `to`");
  if (step != nullptr && times != nullptr) times->key.where.fail("a range takes `step` or `times`, not both");
  if (times != nullptr) return {scalar(*from), scalar(*to), scalar(*times), true};
  return {scalar(*from), scalar(*to), step != nullptr ? scalar(*step) : Text{"1", node.value.where}, false};
}

Axis read_axis(const Text& name, const YamlNode& node) {
  Axis axis{name.text, name.where, {}};
  for (const YamlNode* item : items_of(&node)) {
    if (item->kind == Form::list) {
      item->value.where.fail("an axis takes no list within a list; write a shape as 32x8, and use `zip` to pair axes");
    }
    if (item->kind == Form::mapping) {
      axis.items.emplace_back(read_range(*item));
    } else {
      axis.items.emplace_back(scalar(*item, "`" + name.text + "`"));
    }
  }
  if (axis.items.empty())
    name.where.fail(fmt::format("`{}` has no values; give one, or leave the axis out", name.text));
  return axis;
}

// [rows, cols] is one group; [[a, b], [c, d]] is two.
std::vector<std::vector<Text>> read_zips(const YamlNode& node) {
  const bool several = node.kind == Form::list && !node.children.empty() && node.children.front().kind == Form::list;
  std::vector<std::vector<Text>> zips;
  for (const YamlNode* group : several ? items_of(&node) : std::vector{&node}) {
    zips.push_back(scalars(group, "an axis in `zip`"));
    if (zips.back().size() < 2) group->value.where.fail("`zip` takes a list of two or more axes, such as [rows, cols]");
  }
  return zips;
}

Sweep read_sweep(const YamlNode& node, const YamlNode* shared_benchmark) {
  Sweep sweep;
  const YamlNode* benchmark = shared_benchmark;
  for (const YamlNode& child : entries(node, "a sweep", "n: [1024, 2048]")) {
    if (child.key.text == "benchmark") {
      benchmark = &child;
    } else if (child.key.text == "where") {
      sweep.conditions = scalars(&child, "a condition");
    } else if (child.key.text == "zip") {
      sweep.zips = read_zips(child);
    } else {
      sweep.axes.push_back(read_axis(child.key, child));
    }
  }
  if (benchmark == nullptr) node.value.where.fail("no `benchmark` is named; `warpsweep list` shows the choices");
  sweep.benchmark = scalar(*benchmark);
  return sweep;
}

// `true` gives a switch, and `false` nothing.
std::vector<Text> read_sbatch_options(const YamlNode& node) {
  std::vector<Text> options;
  for (const YamlNode& child : entries(node, "`slurm`", "partition: gpu")) {
    std::string name = child.key.text.substr(std::min(child.key.text.find_first_not_of('-'), child.key.text.size()));
    std::ranges::replace(name, '_', '-');
    if (name.size() < 2 || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") != std::string::npos)
      child.key.where.fail(
          fmt::format("`{}` is no long option of sbatch, as `partition` and `mem-per-cpu` are", child.key.text));
    const std::string value = joined(child).text;
    if (same_name(value, "false")) continue;
    options.push_back({"--" + name + (same_name(value, "true") ? "" : "=" + value), child.key.where});
  }
  return options;
}

std::filesystem::path plugin_path(const Text& place, const std::filesystem::path& spec_file) {
  std::filesystem::path path = spec_file.parent_path() / place.text;
  std::error_code error;
  if (exists(path, error)) return path;
  if (error) place.where.fail(fmt::format("cannot use {}: {}", path.string(), error.message()));
  // Without nvcc, NAME.so exists only as NAME.emu.so.
  auto emulated = std::filesystem::path(path).replace_extension(plugin_suffix(DeviceKind::emulator));
  if (exists(emulated, error)) return emulated;
  place.where.fail(
      fmt::format("there is no {}; plugin paths are relative to the spec, and must be built first", path.string()));
}

void apply_override(Spec& spec, const std::string& assignment) {
  const Location where{"--set " + assignment};
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos) where.fail("write AXIS=VALUES, such as n=2^20 or 'block=[64,128]'");
  const std::string name = lower(trimmed(std::string_view(assignment).substr(0, equals)));
  const std::string value(trimmed(std::string_view(assignment).substr(equals + 1)));
  constexpr std::string_view measure_prefix = "measure.";
  if (name.starts_with(measure_prefix)) {
    return set_measure(spec.measure, {name.substr(measure_prefix.size()), where}, {value, where});
  }
  if (find_named(spec.overrides, name) != nullptr) {
    where.fail(fmt::format("`{}` is set twice; for several values write '{}=[a, b]'", name, name));
  }
  const bool is_plain = !value.empty() && value.find_first_of("[{\"'") != 0;
  spec.overrides.push_back(
      read_axis({name, where}, is_plain ? YamlNode{Form::scalar, {value, where}, {}, {}} : parse_yaml(value, where)));
}

}  // namespace

Spec parse_spec(const std::string& text, const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  const Location start{file.string(), 1, 1};
  const YamlNode root = parse_yaml(text, start);
  if (entries(root, "a spec", "benchmark: transpose").empty())
    start.fail("the spec is empty; `benchmark: transpose` is a whole one");
  allow_keys(root,
             {"name", "description", "plugins", "benchmark", "sweep", "where", "baseline", "measure", "expect",
              "emulator", "slurm"},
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
  for (const Text& place : scalars(root.find("plugins"), "a plugin path"))
    spec.plugins.push_back(plugin_path(place, file));
  const YamlNode* benchmark = root.find("benchmark");
  for (const YamlNode* sweep : items_of(root.find("sweep"))) spec.sweeps.push_back(read_sweep(*sweep, benchmark));
  if (spec.sweeps.empty()) spec.sweeps.push_back(read_sweep({Form::empty, {"", start}, {}, {}}, benchmark));
  spec.conditions = scalars(root.find("where"), "a condition");
  spec.baselines = scalars(root.find("baseline"), "a baseline");
  for (const YamlNode* claim : items_of(root.find("expect"))) {
    if (claim->kind == Form::mapping)
      claim->value.where.fail("a claim holds no colon; write a pin as block=32x8, and put a dash before each claim");
  }
  spec.claims = scalars(root.find("expect"), "a claim");
  if (const YamlNode* measure = root.find("measure")) {
    for (const YamlNode& child : entries(*measure, "`measure`", "cache: cold")) {
      if (child.key.text == "tolerance") {
        spec.measure.tolerance = read_tolerance(child);
      } else {
        set_measure(spec.measure, child.key, child.key.text == "counters" ? joined(child) : scalar(child));
      }
    }
  }
  if (const YamlNode* emulator = root.find("emulator")) {
    for (const YamlNode& child : entries(*emulator, "`emulator`", "n: 4096"))
      spec.emulator.push_back(read_axis(child.key, child));
  }
  if (const YamlNode* slurm = root.find("slurm")) spec.sbatch_options = read_sbatch_options(*slurm);
  for (const std::string& assignment : overrides) apply_override(spec, assignment);
  return spec;
}

Spec load_spec(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  if (contains(std::array{".cu", ".cuh", ".cpp", ".so"}, file.extension()))
    throw UserError(file.string() + " is part of a plugin; give the YAML spec that names its benchmark");
  return parse_spec(read_file(file, largest_spec_bytes), file, overrides);
}

}  // namespace warpsweep
