// An experiment as it was written. Its axes stay text: only the benchmark knows their types.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/manifest.hpp"
#include "spec/description.hpp"

namespace warpsweep {

// Both ends are included.
struct Range {
  Text from, to;
  Text by;
  bool geometric = false;  // `times`, not `step`.
};

struct Axis {
  std::string name;  // In lower case. A macro's starts with `macro_prefix`.
  Location where;
  std::vector<std::variant<Text, Range>> items;
  std::string spelling{};  // Of the name as it was typed, with no prefix.
};

// One mapping of `sweep`: the product of its axes.
struct Sweep {
  Text benchmark;
  std::vector<Axis> axes;
  std::vector<Text> conditions;
  std::vector<std::vector<Text>> zips;
};

// A plugin that the runner builds.
struct PluginSource {
  Text file;
  std::vector<Text> flags{};
};

struct Spec {
  std::string name;
  std::string description;
  std::string file;
  std::string text;
  std::vector<std::filesystem::path> plugins;
  std::vector<PluginSource> plugin_sources;
  std::vector<Description> descriptions;  // A sweep names its own like any other benchmark.
  std::vector<NamedText> lets;
  std::vector<Sweep> sweeps;
  std::vector<Text> conditions;  // For every sweep.
  std::vector<Axis> emulator;    // They replace axes on the emulator.
  std::vector<Axis> overrides;   // From --set.
  std::vector<Case> pinned;      // From --winners-of. If there are any, the sweeps give only these cases.
  Measure measure;
  std::optional<Search> search;
  Location search_place, objective_place;
  std::vector<Text> baselines;
  std::vector<Text> claims;
  std::vector<Text> sbatch_options;  // "--time=30".

  // Its paths start here.
  [[nodiscard]] std::filesystem::path folder() const { return std::filesystem::path(file).parent_path(); }
};

// `overrides` are the values of --set: "n=2^20", "block=[64,128]", "measure.cache=warm".
Spec parse_spec(const std::string& text, const std::filesystem::path& file, const std::vector<std::string>& overrides);
// The spec that a run was planned from, without its plugins. It looks at no file.
Spec parse_stored_spec(const Manifest& manifest);
Spec load_spec(const std::filesystem::path& file, const std::vector<std::string>& overrides);

}  // namespace warpsweep
